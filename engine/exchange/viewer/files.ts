// Stands in for node:fs in an exported page: the archive's files, read-only.
import path from "node:path";
import type { ArchiveHeader } from "../export/archive.ts";

interface Entry {
  name: string;
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

const files = new Map<string, { size: number; bytes: Buffer }>();
const folders = new Map<string, Set<string>>();

export function mount(archive: Buffer): ArchiveHeader {
  let offset = archive.indexOf("\n") + 1;
  const header = JSON.parse(archive.toString("utf8", 0, offset)) as ArchiveHeader;
  for (const { path: name, size, kept } of header.files) {
    let file = path.resolve(header.workspace, name);
    files.set(file, { size, bytes: archive.subarray(offset, (offset += kept)) });
    for (let folder; (folder = path.dirname(file)) !== file; file = folder)
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(path.basename(file)));
  }
  return header;
}

export function existsSync(file: string): boolean {
  return files.has(path.resolve(file)) || folders.has(path.resolve(file));
}

export function statSync(
  file: string,
  { throwIfNoEntry = true } = {},
): (Entry & { size: number; ino: number; mtimeMs: number }) | undefined {
  if (!existsSync(file)) return throwIfNoEntry ? missing(file) : undefined;
  return { ...entryOf(file), size: files.get(path.resolve(file))?.size ?? 0, ino: 0, mtimeMs: 0 };
}

export function readdirSync(folder: string, { withFileTypes = false } = {}): string[] | Entry[] {
  const names = [...(folders.get(path.resolve(folder)) ?? missing(folder))];
  return withFileTypes ? names.map((name) => entryOf(path.join(folder, name))) : names;
}

export function readFileSync(file: string, encoding?: "utf8"): Buffer | string {
  const { bytes } = files.get(path.resolve(file)) ?? missing(file);
  return encoding ? bytes.toString(encoding) : bytes;
}

/** A file's path serves as its descriptor. */
function readSync(file: string, target: Buffer, at: number, length: number, position: number): number {
  const { size, bytes } = files.get(path.resolve(file)) ?? missing(file);
  const start = Math.max(0, position - (size - bytes.length));
  const part = bytes.subarray(start, start + length);
  target.set(part, at);
  return part.length;
}

function entryOf(file: string): Entry {
  const isFile = files.has(path.resolve(file));
  return {
    name: path.basename(file),
    isFile: () => isFile,
    isDirectory: () => !isFile,
    isSymbolicLink: () => false,
  };
}

function missing(file: string): never {
  throw Object.assign(new Error(`${file} is not part of this export.`), { code: "ENOENT" });
}

export function readOnly(): never {
  throw new Error("An export cannot be changed.");
}

export { readOnly as mkdirSync, readOnly as renameSync, readOnly as rmSync, readOnly as writeFileSync };

export default {
  lstatSync: statSync,
  existsSync,
  statSync,
  readdirSync,
  readFileSync,
  readSync,
  fstatSync: statSync,
  openSync: (file: string): string => (existsSync(file) ? file : missing(file)),
  realpathSync: (file: string): string => file,
  closeSync(): void {},
};
