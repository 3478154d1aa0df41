import { decodeMessage, encodeMessage } from "../../protocol/encoding.ts";

const MARK = "flowscope:";

/** A message as one line of text, which srun passes on unharmed. */
export function toLine(message: unknown): string {
  return `${MARK}${Buffer.concat(encodeMessage(message)).toString("base64")}\n`;
}

/** Undefined for a line that something else printed, such as a site's prolog. Throws at one of ours that is damaged. */
export function fromLine<T>(line: string): T | undefined {
  const at = line.indexOf(MARK);
  return at === -1 ? undefined : (decodeMessage(Buffer.from(line.slice(at + MARK.length), "base64")) as T);
}
