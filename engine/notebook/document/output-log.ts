import type { MimeBundle, Output } from "./document.ts";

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
  /** The outputs that can be updated, by their place in `kept`. */
  private readonly displays = new Map<number, { display: string; bytes: number }>();
  private characters = 0;
  private bytes = 0;
  private tail = "";
  private readonly dropped = { characters: 0, outputs: 0 };

  /** `bytes` is the size of a rich output. */
  add(output: Output, bytes: number, display?: string): void {
    if (output.output_type === "stream") return this.print(output.name, output.text);
    // The result and the error are what one looks for after a flood.
    const full = this.kept.length >= MAX_OUTPUTS || this.bytes + bytes > MAX_RICH_BYTES;
    const wanted = output.output_type !== "display_data" && this.last.length < 2;
    if (wanted && (full || this.tail !== "")) this.last.push(output);
    else if (full) this.dropped.outputs++;
    else {
      if (display !== undefined) this.displays.set(this.kept.length, { display, bytes });
      this.kept.push(output);
      this.bytes += bytes;
    }
  }

  /** Gives whether it has an output of that name. */
  update(
    display: string,
    content: { data: MimeBundle; metadata: Record<string, unknown> },
    bytes: number,
  ): boolean {
    const named = [...this.displays].filter(([, shown]) => shown.display === display);
    for (const [place, shown] of named) {
      const fits = this.bytes - shown.bytes + bytes <= MAX_RICH_BYTES;
      const output_type =
        this.kept[place]?.output_type === "execute_result" ? "execute_result" : "display_data";
      this.kept[place] = fits ? { output_type, ...content } : tooLarge(bytes);
      this.bytes -= shown.bytes;
      shown.bytes = fits ? bytes : 0;
      this.bytes += shown.bytes;
    }
    return named.length > 0;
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
    const before = open && joins ? previous.text : "";
    const whole = open ? afterPrinting(before, text) : text;
    const head = whole.slice(0, open ? MAX_CHARACTERS - this.characters + before.length : 0);
    if (head !== "") this.kept[this.kept.length - Number(joins)] = stream(name, head);
    this.characters += head.length - before.length;
    const tail = afterPrinting(this.tail, whole.slice(head.length));
    this.dropped.characters += tail.length - this.tail.length;
    this.tail = tail.slice(-MAX_TAIL_CHARACTERS);
  }
}

/** A progress bar rewrites its line after a carriage return. Only its last state is kept, so it never fills the log. */
function afterPrinting(before: string, text: string): string {
  if (!text.includes("\r") && !before.endsWith("\r")) return before + text;
  const start = before.lastIndexOf("\n") + 1;
  const lines = (before.slice(start) + text).split("\n").map((line) => {
    const last = line.split("\r").findLast(Boolean) ?? "";
    return line.endsWith("\r") ? `${last}\r` : last;
  });
  return before.slice(0, start) + lines.join("\n");
}

export function tooLarge(bytes: number): Output {
  const megabytes = (size: number): string => `${Math.ceil(size / 2 ** 20)} MB`;
  const note = `Too much output: one of ${megabytes(bytes)} is left out. A cell shows at most ${megabytes(MAX_RICH_BYTES)}.\n`;
  return stream("stderr", note);
}

export function stream(name: string, text: string): Output {
  return { output_type: "stream", name, text };
}
