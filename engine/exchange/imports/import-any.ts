// Tells a pack from the text formats, by its content.
import fs from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { readRange } from "../../system/read-range.ts";
import { importPack } from "../packs/import-pack.ts";
import { HEAD_BYTES, isPack } from "../packs/read-pack.ts";
import { importFile, type Imported } from "./import-file.ts";
import { checkFileSize, MAX_FILE_BYTES } from "./limits.ts";

export async function importBytes(workspace: string, name: string, bytes: Uint8Array): Promise<Imported> {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const head = whole.subarray(0, HEAD_BYTES);
  if (!isPack(head)) return importFile(workspace, name, bytes);
  return {
    runs: await importPack(workspace, name, { head, open: () => Readable.from(whole) }),
    notes: [],
    packed: true,
  };
}

/** A pack on a disk is never held in memory, so it may be far larger than other files. */
export async function importPath(
  workspace: string,
  file: string,
  stoppable: <T>(work: (signal: AbortSignal) => Promise<T>) => Promise<T>,
): Promise<Imported> {
  const stats = fs.statSync(file);
  // A pipe can be read only once.
  const head = stats.isFile() ? readRange(file, 0, Math.min(HEAD_BYTES, stats.size)) : Buffer.alloc(0);
  if (isPack(head)) {
    const source = { head, open: () => fs.createReadStream(file, { highWaterMark: 1 << 20 }) };
    return {
      runs: await stoppable((signal) => importPack(workspace, file, source, signal)),
      notes: [],
      packed: true,
    };
  }
  checkFileSize(file, stats.size);
  // A pipe has no size, so it is read only to one byte past the limit.
  const bytes = await buffer(fs.createReadStream(file, { end: MAX_FILE_BYTES, highWaterMark: 1 << 20 }));
  checkFileSize(file, bytes.length);
  return importBytes(workspace, file, bytes);
}
