import { createHash } from "node:crypto";
import fs from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { publishWith } from "../system/publish.ts";
import { defineValueType } from "./value-types.ts";

interface FileData {
  name: string;
  size: number;
  hash: string;
}

/** A file as a value: known by its content, and kept with the run. */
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

  text(): Promise<string> {
    return readFile(this.#path, "utf8");
  }

  /**
   * Fixes the content and gives the run its own copy. `move` is for a file that nobody else will change.
   * @internal
   */
  keep(runDir: string, move = false): FileData {
    const source = this.#path;
    this.#kept ??= measure(source);
    const data = this.#kept;
    const target = keptPath(runDir, data);
    if (!fs.existsSync(target)) {
      publishWith(target, (draft) => {
        if (move && fs.lstatSync(source).isFile() && fs.statSync(source).dev === fs.statSync(runDir).dev) {
          fs.linkSync(source, draft);
        } else {
          fs.copyFileSync(source, draft, fs.constants.COPYFILE_FICLONE);
        }
        fs.chmodSync(draft, fs.statSync(draft).mode & 0o555);
        // After a power cut, a recorded result must not name a file that is empty.
        const descriptor = fs.openSync(draft, "r");
        try {
          fs.fdatasyncSync(descriptor);
        } finally {
          fs.closeSync(descriptor);
        }
      });
    }
    this.#path = target;
    return data;
  }
}

export function filesFolder(runDir: string): string {
  return path.join(runDir, "files");
}

function keptPath(runDir: string, { hash, name }: FileData): string {
  return path.join(filesFolder(runDir), path.basename(hash), path.basename(name));
}

/** In pieces, so that a file of any size takes a megabyte of memory. */
function measure(file: string): FileData {
  const sum = createHash("sha256");
  const piece = Buffer.allocUnsafe(1 << 20);
  const descriptor = fs.openSync(file, "r");
  let size = 0;
  try {
    for (let read = fs.readSync(descriptor, piece); read > 0; read = fs.readSync(descriptor, piece)) {
      sum.update(piece.subarray(0, read));
      size += read;
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return { name: path.basename(file), size, hash: sum.digest("hex") };
}

defineValueType<FileValue, FileData | { path: string }>({
  name: "file",
  test: (value) => value instanceof FileValue,
  write: (value, { dir }) => (dir === undefined ? { path: value.path } : value.keep(dir)),
  read: (data, { dir }) =>
    "path" in data ? new FileValue(data.path) : new FileValue(keptPath(dir ?? "", data), data),
});
