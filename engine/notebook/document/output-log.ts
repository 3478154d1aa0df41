import type { Output } from "./document.ts";

/** For each execution of a cell. */
const MAX_CHARACTERS = 200_000;
const MAX_OUTPUTS = 500;
export const MAX_RICH_BYTES = 20 * 2 ** 20;
/** The end of a flood, which is where a long job says how far it is. */
const MAX_TAIL_CHARACTERS = 5000;

/** The outputs of one execution, within the limits. */
export class OutputLog {
  private readonly kept: Output[] = [];
  private readonly last: Output[] = [];
  private characters = 0;
  private bytes = 0;
  private tail = "";
  private readonly dropped = { characters: 0, outputs: 0 };

  /** `bytes` is the size of a rich output. */
  add(output: Output, bytes: number): void {
    if (output.output_type === "stream") return this.print(output.name, output.text);
    // The result and the error are what one looks for after a flood.
    const full = this.kept.length >= MAX_OUTPUTS || this.bytes + bytes > MAX_RICH_BYTES;
    const wanted = output.output_type !== "display_data" && this.last.length < 2;
    if (wanted && (full || this.tail !== "")) this.last.push(output);
    else if (full) this.dropped.outputs++;
    else {
      this.kept.push(output);
      this.bytes += bytes;
    }
  }

  get outputs(): Output[] {
    const { characters, outputs } = this.dropped;
    const count = (number: number, what: string): string[] =>
      number > 0 ? [`${number.toLocaleString("en")} ${what}`] : [];
    const missing = [...count(characters - this.tail.length, "characters"), ...count(outputs, "outputs")];
    const note = `\nToo much output: ${missing.join(" and ")} are left out here. Write long output to a file.\n`;
    return [
      ...this.kept,
      ...(missing.length > 0 ? [stream("stderr", note)] : []),
      ...(this.tail === "" ? [] : [stream("stdout", this.tail)]),
      ...this.last,
    ];
  }

  private print(name: string, text: string): void {
    const previous = this.kept.at(-1);
    const joins = previous?.output_type === "stream" && previous.name === name;
    const open = this.tail === "" && (joins || this.kept.length < MAX_OUTPUTS);
    const head = text.slice(0, open ? MAX_CHARACTERS - this.characters : 0);
    if (head !== "" && joins) this.kept[this.kept.length - 1] = stream(name, previous.text + head);
    else if (head !== "") this.kept.push(stream(name, head));
    this.characters += head.length;
    this.dropped.characters += text.length - head.length;
    this.tail = (this.tail + text.slice(head.length)).slice(-MAX_TAIL_CHARACTERS);
  }
}

export function stream(name: string, text: string): Output {
  return { output_type: "stream", name, text };
}
