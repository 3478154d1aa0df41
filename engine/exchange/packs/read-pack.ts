import { pipeline } from "node:stream/promises";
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
const CUT = "it is cut short. Copy it again";

export interface PackSource {
  head: Buffer;
  /** It is read twice. */
  open(): NodeJS.ReadableStream;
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
  const parse = async (chunks: AsyncIterable<Buffer | string>): Promise<void> => {
    for await (const chunk of chunks) {
      // What follows the archive's end is still read, since gzip's checksum comes last.
      if (whole) trailing += chunk.length;
      else parser.write(chunk as Buffer);
      read += chunk.length;
      if (trailing > MAX_TRAILING_BYTES || read > MAX_PACK.bytes + MAX_PACK.entries * MAX_OVERHEAD_BYTES)
        throw new InputError("it holds much that belongs to no file");
    }
  };
  const options = signal ? { signal } : {};
  try {
    if (isGzip(source.head)) await pipeline(source.open(), createGunzip(), parse, options);
    else await pipeline(source.open(), parse, options);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    if (!code.startsWith("Z_")) throw error;
    throw new InputError(code === "Z_BUF_ERROR" ? CUT : `it is damaged (${message}). Copy it again`);
  }
  if (!whole && read < HEAD_BYTES) parser.emit("error", new Error("it is too short"));
  if (!whole) throw new InputError(CUT);
  rules.end();
  return rules;
}
