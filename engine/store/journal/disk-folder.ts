import { constants } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { isInside } from "../../system/confine.ts";
import { InputError } from "../../system/input-error.ts";
import type { Entry, Folder } from "./files.ts";

const NOT_THERE = new Set(["ENOENT", "ENOTDIR", "ELOOP"]);

function ifAbsent(error: NodeJS.ErrnoException): undefined {
  if (NOT_THERE.has(error.code ?? "")) return undefined;
  throw new InputError(`A file cannot be read (${error.message}).`);
}

export async function enterFolder(base: string, name: string): Promise<Folder | undefined> {
  const dir = path.join(base, name);
  const real = await fs.realpath(dir).catch(ifAbsent);
  if (real === undefined || real !== path.join(await fs.realpath(base), name)) return undefined;
  return new DiskFolder(dir, real);
}

class DiskFolder implements Folder {
  constructor(
    readonly dir: string,
    private readonly real: string,
  ) {}

  async stat(name: string): Promise<Entry | undefined> {
    const target = await this.resolve(name);
    if (target === undefined) {
      // Only a link that is itself inside is owned up to.
      const parent = await this.resolve(path.dirname(name));
      const link = parent && (await fs.lstat(path.join(parent, path.basename(name))).catch(ifAbsent));
      return link && link.isSymbolicLink()
        ? { kind: "outside", size: 0, modified: 0, missing: 0 }
        : undefined;
    }
    const found = await fs.stat(target).catch(ifAbsent);
    if (!found) return undefined;
    const kind = found.isFile() ? "file" : found.isDirectory() ? "folder" : "special";
    return {
      kind,
      size: kind === "file" ? found.size : 0,
      modified: found.mtimeMs,
      missing: 0,
      link: target !== path.join(this.real, name),
    };
  }

  async list(name: string): Promise<string[]> {
    const target = await this.resolve(name);
    const names = target === undefined ? undefined : await fs.readdir(target).catch(ifAbsent);
    return names?.sort() ?? [];
  }

  async read(name: string, offset: number, length: number): Promise<Buffer> {
    const target = await this.resolve(name);
    // The task may have put a link or a pipe there since, and opening a pipe would wait for its writer.
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const file = target === undefined ? undefined : await fs.open(target, flags).catch(ifAbsent);
    try {
      const found = await file?.stat();
      if (!file || !found?.isFile()) throw new InputError(`There is no file ${name} in ${this.dir}.`);
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, found.size - offset)));
      const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
      return buffer.subarray(0, bytesRead);
    } finally {
      await file?.close();
    }
  }

  private async resolve(name: string): Promise<string | undefined> {
    const target = await fs.realpath(path.join(this.real, name)).catch(ifAbsent);
    return target !== undefined && isInside(this.real, target) ? target : undefined;
  }
}
