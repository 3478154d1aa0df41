import fs from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { isInside } from "../system/confine.ts";
import { publishWith } from "../system/publish.ts";
import { copyEntries, listFolder, measureEntries } from "./folder.ts";
import { measureFile } from "./measure-file.ts";
import { defineValueType } from "./value-types.ts";

interface FileData {
  name: string;
  size: number;
  hash: string;
  folder?: true;
}

/** A file or a folder as a value: known by its content, and kept with the run. */
export class FileValue {
  #path: string;
  #kept: FileData | undefined;

  /** @internal */
  constructor(location: string, kept?: FileData) {
    this.#path = location;
    this.#kept = kept;
  }

  /** Where to read it. Once it belongs to a run, this is the run's read-only copy. */
  get path(): string {
    return this.#path;
  }

  async text(): Promise<string> {
    if (isFolder(this.#path)) {
      throw new Error(`${this.#path} is a folder, which has no text. Read the files under its path.`);
    }
    if (this.#kept && !fs.existsSync(this.#path)) throw missingFile(this.#path);
    return readFile(this.#path, "utf8");
  }

  /**
   * Fixes the content and gives the run its own copy. `move` is for a file that nobody else will change.
   * @internal
   */
  keep(runDir: string, move = false): FileData {
    // Where the run has lost its copy the value still says which content it was, and a replay finds its calls by that.
    const isOwn = this.#kept !== undefined && this.#path === keptPath(runDir, this.#kept);
    if (!this.#kept || !(isOwn || fs.existsSync(keptPath(runDir, this.#kept)))) {
      this.#kept = isFolder(this.#path)
        ? keepFolder(this.#path, runDir, move)
        : keepFile(this.#path, runDir, move, this.#kept);
    }
    this.#path = keptPath(runDir, this.#kept);
    return this.#kept;
  }
}

function missingFile(location: string): Error {
  const fix =
    "Restore it from a copy of the run's folder, or resume with --rerun and the uid of the work that made it.";
  return Object.assign(new Error(`The recorded file ${location} is missing. ${fix}`), { code: "ENOENT" });
}

export function isFolder(location: string): boolean {
  return fs.statSync(location, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

export function filesFolder(runDir: string): string {
  return path.join(runDir, "files");
}

function keptPath(runDir: string, { hash, name }: FileData): string {
  return path.join(filesFolder(runDir), path.basename(hash), path.basename(name));
}

function keepFile(source: string, runDir: string, move: boolean, known?: FileData): FileData {
  const data = known ?? { name: path.basename(source), ...measureFile(source) };
  const target = keptPath(runDir, data);
  if (!fs.existsSync(target)) publishWith(target, (draft) => copyReadOnly(source, draft, move));
  return data;
}

/** Its folders stay writable, or nobody could delete the run. */
function keepFolder(source: string, runDir: string, move: boolean): FileData {
  if (fs.existsSync(runDir) && isInside(fs.realpathSync(source), fs.realpathSync(runDir))) {
    throw new Error(
      `The folder ${source} cannot be kept, since it holds the run itself. Name a folder inside it.`,
    );
  }
  const entries = listFolder(source);
  const data: FileData = { name: path.basename(source), ...measureEntries(entries), folder: true };
  const target = keptPath(runDir, data);
  if (fs.existsSync(target)) return data;
  try {
    publishWith(target, (draft) => copyEntries(entries, draft, (from, to) => copyReadOnly(from, to, move)));
  } catch (error) {
    // A rename cannot replace a folder, and another worker may just have kept the same one.
    if (!fs.existsSync(target)) throw error;
  }
  return data;
}

function copyReadOnly(source: string, target: string, move: boolean): void {
  const stats = fs.lstatSync(source);
  if (move && stats.isFile() && stats.dev === fs.statSync(path.dirname(target)).dev) {
    fs.linkSync(source, target);
  } else {
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  }
  fs.chmodSync(target, fs.statSync(target).mode & 0o555);
  // After a power cut, a recorded result must not name a file that is empty.
  const descriptor = fs.openSync(target, "r");
  try {
    fs.fdatasyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

defineValueType<FileValue, FileData | { path: string }>({
  name: "file",
  test: (value) => value instanceof FileValue,
  write: (value, { dir }) => (dir === undefined ? { path: value.path } : value.keep(dir)),
  read: (data, { dir }) =>
    "path" in data ? new FileValue(data.path) : new FileValue(keptPath(dir ?? "", data), data),
});
