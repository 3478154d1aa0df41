import fs from "node:fs";
import path from "node:path";
import { confine } from "../../system/confine.ts";
import { readRange } from "../../system/read-range.ts";
import { enterFolder } from "./disk-folder.ts";
import type { Files, Folder } from "./files.ts";

export class DiskFiles implements Files {
  constructor(
    readonly dir: string,
    private readonly isConfined = false,
  ) {}

  size(name: string): number | undefined {
    return fs.statSync(path.join(this.dir, name), { throwIfNoEntry: false })?.size;
  }

  read(name: string, offset = 0, length = Infinity): Buffer | undefined {
    const size = this.size(name);
    if (size === undefined) return undefined;
    const file = path.join(this.dir, name);
    const real = this.isConfined ? confine(this.dir, file) : file;
    return readRange(real, offset, Math.max(0, Math.min(length, size - offset)));
  }

  confined(): Files {
    return new DiskFiles(this.dir, true);
  }

  enter(name: string, base = this.dir): Promise<Folder | undefined> {
    return enterFolder(base, name);
  }

  list(folder: string): string[] {
    return this.size(folder) === undefined ? [] : fs.readdirSync(path.join(this.dir, folder));
  }
}
