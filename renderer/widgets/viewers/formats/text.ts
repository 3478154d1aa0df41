import { FormatError } from "./format-error.ts";

/** With no byte order mark, and "\n" for each line end. */
export function textOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const marked = (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
  if (marked || (first === 0) !== (second === 0))
    throw new FormatError("The file is in UTF-16, or is not text. Save it as UTF-8.");
  return new TextDecoder().decode(bytes).replaceAll(/\r\n?/g, "\n");
}

/** From 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
