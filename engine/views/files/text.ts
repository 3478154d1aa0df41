// A text of any size, read a piece at a time. Places in it are offsets in bytes, since counting lines would read it all.
import { InputError } from "../../system/input-error.ts";
import type { OpenFile } from "./run-files.ts";

export const PIECE_BYTES = 32 << 10;
/** A line that is longer is cut between two characters. */
const MAX_LINE_BYTES = 4 << 10;
const SEARCH_BLOCK_BYTES = 1 << 20;
/** For one call, so that a search shows progress and can be given up. */
const MAX_SEARCH_BYTES = 64 << 20;
const MAX_SOUGHT = 1000;

type Text = Pick<OpenFile, "size" | "missing" | "read">;

/** `after`, `until` and `before` take the edges of pieces. `around` takes any offset, and `marks` bytes there. */
export type TextPlace =
  | { after: number; until?: number }
  | { before: number }
  | { around: number; marks?: number };

export interface TextPiece {
  from: number;
  to: number;
  /** The file's, when the piece was read. */
  size: number;
  /** Its text. With `marks`, in three parts: before, in and after the marked bytes. */
  parts: string[];
}

export async function textPiece(file: Text, place: TextPlace): Promise<TextPiece> {
  const { size, missing } = file;
  const clamp = (offset: number): number => Math.max(missing, Math.min(size, Math.floor(offset)));
  const edge = (offset: number): Promise<number> => lineStart(file, clamp(offset));
  const end = ({ after, until = Infinity }: { after: number; until?: number }): Promise<number> | number =>
    until >= after && until - after <= 2 * PIECE_BYTES ? clamp(until) : edge(after + PIECE_BYTES);
  const [from, to] =
    "after" in place
      ? [clamp(place.after), await end(place)]
      : "before" in place
        ? [await edge(clamp(place.before) - PIECE_BYTES), clamp(place.before)]
        : [await edge(clamp(place.around) - PIECE_BYTES / 2), await edge(place.around + PIECE_BYTES / 2)];
  const bytes = await file.read(from, to - from);
  const cuts = "around" in place && place.marks !== undefined ? [0, place.marks] : [];
  const at = "around" in place ? clamp(place.around) - from : 0;
  const edges = [0, ...cuts.map((cut) => at + cut), bytes.length];
  const parts = edges.slice(1).map((end, index) => bytes.toString("utf8", edges[index], end));
  return { from, to: from + bytes.length, size, parts };
}

/** The start of the line that holds `offset`. The two ends of the file stay as they are. */
async function lineStart({ size, missing, read }: Text, offset: number): Promise<number> {
  if (offset === size || offset === missing) return offset;
  const from = Math.max(missing, offset - MAX_LINE_BYTES);
  const bytes = await read(from, offset - from + 1);
  const newline = bytes.subarray(0, offset - from).lastIndexOf("\n");
  if (newline >= 0 || from === missing) return from + newline + 1;
  const isContinuation = (back: number): boolean => ((bytes[offset - from - back] ?? 0) & 0xc0) === 0x80;
  return offset - ([0, 1, 2, 3].find((back) => !isContinuation(back)) ?? 0);
}

/** A match, or where to go on from, or neither at the file's end. */
export interface Search {
  match: { at: number; bytes: number } | null;
  next: number | null;
}

/** The first match that starts at `from` or later, or backwards the last before it. A to Z match in either case. */
export async function findText(file: Text, text: string, from: number, backwards: boolean): Promise<Search> {
  if (text === "" || text.length > MAX_SOUGHT)
    throw new InputError(`Search for a text of 1 to ${MAX_SOUGHT} characters.`);
  const sought = Buffer.from(text);
  const pattern = new RegExp([...sought].map(bytePattern).join(""), "g");
  const { size, missing } = file;
  let next = Math.max(missing, Math.min(size, from));
  for (let read = 0; read < MAX_SEARCH_BYTES; read += SEARCH_BLOCK_BYTES) {
    const start = backwards ? Math.max(missing, next - SEARCH_BLOCK_BYTES) : next;
    const end = backwards ? next : Math.min(size, next + SEARCH_BLOCK_BYTES);
    if (start === end) return { match: null, next: null };
    // As Latin-1, each character is one byte.
    const block = (await file.read(start, end - start + sought.length - 1)).toString("latin1");
    const at = backwards ? lastMatch(pattern, block) : block.search(pattern);
    if (at >= 0) return { match: { at: start + at, bytes: sought.length }, next: null };
    next = backwards ? start : end;
  }
  return { match: null, next };
}

function bytePattern(byte: number): string {
  const char = String.fromCharCode(byte);
  if (/[a-z]/i.test(char)) return `[${char.toLowerCase()}${char.toUpperCase()}]`;
  return `\\x${byte.toString(16).padStart(2, "0")}`;
}

function lastMatch(pattern: RegExp, block: string): number {
  let last = -1;
  for (let match = pattern.exec(block); match; match = pattern.exec(block)) {
    last = match.index;
    pattern.lastIndex = last + 1;
  }
  return last;
}
