import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { InputError } from "../../system/input-error.ts";
import { MAX_PACK, PackRules, type PackEntry } from "./pack-rules.ts";

/** As many bytes as tell a pack from other files. */
export const HEAD_BYTES = 512;
/** Headers and padding, for each entry. */
const MAX_OVERHEAD_BYTES = 16_384;
/** `tar` pads an archive to a whole record. */
const MAX_TRAILING_BYTES = 16 << 20;
const EMPTY_BLOCK = Buffer.alloc(512);
const CUT = "it is cut short. Copy it again";

export interface PackSource {
  head: Buffer;
  /** It is read twice. */
  open(): Readable;
}

/** By its content, since a browser may rename or unzip it. */
export function isPack(head: Buffer): boolean {
  return isGzip(head) || isTar(head);
}

function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

function isTar(head: Buffer): boolean {
  return head.toString("latin1", 257, 262) === "ustar" && head.includes(0);
}

/**
 * Hands over each entry that the rules admit, with its content, which flows as soon as `take` returns.
 * Rejects with the reason to refuse the pack, as a clause.
 */
export async function readPack(
  source: PackSource,
  take: (entry: PackEntry, content: ReadEntry) => void,
  signal?: AbortSignal,
): Promise<PackRules> {
  const rules = new PackRules();
  const parser = new Parser({ strict: true, zstd: false, brotli: false });
  let [whole, read, trailing] = [false, 0, 0];
  // The parser calls these from within `write`, so what they throw comes out there.
  parser.on("entry", (content: ReadEntry) => {
    const entry = rules.admit(content);
    if (entry) take(entry, content);
    content.resume();
  });
  parser.on("ignoredEntry", (content: ReadEntry) => rules.admit(content));
  parser.on("eof", () => {
    whole = true;
  });
  parser.on("error", (error: Error) => {
    if (rules.ids.size > 0) throw new InputError(`it is damaged (${error.message}). Copy it again`);
    throw new InputError("it holds no tar archive. If it is a compressed trace, gunzip it first");
  });
  // A failure of either stream reaches the loop through the last.
  const stream = isGzip(source.head) ? pipeline(source.open(), createGunzip(), () => {}) : source.open();
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      signal?.throwIfAborted();
      read += chunk.length;
      // What follows the archive's end is still read: gzip's checksum comes last, and runs there would be lost.
      for (const piece of piecesOf(chunk)) {
        if (whole) trailing += piece.some(Boolean) ? Infinity : piece.length;
        else parser.write(piece);
      }
      if (trailing > MAX_TRAILING_BYTES || read > MAX_PACK.bytes + MAX_PACK.entries * MAX_OVERHEAD_BYTES)
        throw new InputError(
          "it holds data that belongs to no file. If it is several packs, import each by itself",
        );
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!String(code).startsWith("Z_")) throw error;
    throw new InputError(code === "Z_BUF_ERROR" ? CUT : `it is damaged (${message}). Copy it again`);
  }
  if (!whole && read < HEAD_BYTES) parser.emit("error", new Error("it is too short"));
  if (!whole) throw new InputError(CUT);
  rules.end();
  return rules;
}

/** A block at a time where the archive may end, so that the parser is given nothing after that. */
function* piecesOf(chunk: Buffer): Generator<Buffer> {
  const step = chunk.includes(EMPTY_BLOCK) ? EMPTY_BLOCK.length : chunk.length;
  for (let from = 0; from < chunk.length; from += step) yield chunk.subarray(from, from + step);
}
