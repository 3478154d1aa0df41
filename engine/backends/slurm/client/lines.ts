import v8 from "node:v8";

const MARK = "flowscope:";

/** A message as one line of text, which srun passes on unharmed and a file can be appended to. */
export function toLine(message: unknown): string {
  return `${MARK}${v8.serialize(message).toString("base64")}\n`;
}

/** Undefined for a line that something else printed, such as a site's prolog. */
export function fromLine<T>(line: string): T | undefined {
  const at = line.indexOf(MARK);
  return at === -1 ? undefined : (v8.deserialize(Buffer.from(line.slice(at + MARK.length), "base64")) as T);
}
