import type { Entry, Files, Folder } from "../../store/journal/files.ts";
import type { ArchiveHeader } from "../export/archive.ts";

interface Content {
  size: number;
  bytes: Buffer;
  masked: boolean | undefined;
}

/** By their paths from the workspace. Of a long log, `bytes` are only the last. */
type Contents = ReadonlyMap<string, Content>;

/** The names in each folder. */
type Folders = ReadonlyMap<string, Set<string>>;

export function unpack(archive: Buffer): { header: ArchiveHeader; files: ArchiveFiles } {
  let offset = archive.indexOf("\n") + 1;
  const header = JSON.parse(archive.toString("utf8", 0, offset)) as ArchiveHeader;
  const contents = new Map<string, Content>();
  const folders = new Map<string, Set<string>>();
  for (const { path, size, kept, masked } of header.files) {
    contents.set(path, { size, masked, bytes: archive.subarray(offset, offset + kept) });
    offset += kept;
    path.split("/").forEach((name, depth, parts) => {
      const folder = parts.slice(0, depth).join("/");
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(name));
    });
  }
  return { header, files: new ArchiveFiles(contents, folders, header.workspace, "") };
}

/** A folder of the workspace, as far as an export has it. */
export class ArchiveFiles implements Files {
  constructor(
    private readonly contents: Contents,
    private readonly folders: Folders,
    readonly dir: string,
    private readonly prefix: string,
  ) {}

  folder(name: string): ArchiveFiles {
    return new ArchiveFiles(this.contents, this.folders, `${this.dir}/${name}`, `${this.prefix}${name}/`);
  }

  size(name: string): number | undefined {
    return this.contents.get(this.prefix + name)?.size;
  }

  read(name: string, offset = 0, length = Infinity): Buffer | undefined {
    const file = this.contents.get(this.prefix + name);
    if (!file) return undefined;
    const start = Math.max(0, offset - (file.size - file.bytes.length));
    return file.bytes.subarray(start, Math.min(file.bytes.length, start + length));
  }

  isMasked(name: string): boolean {
    return this.contents.get(this.prefix + name)?.masked === true;
  }

  list(folder: string): string[] {
    return [...(this.folders.get(this.prefix + folder) ?? [])];
  }

  /** An archive has each attempt's folder in the run's own, wherever it really is. */
  enter(name: string, base?: string): Promise<Folder | undefined> {
    const inside = (file: string): string => (file === "" ? name : `${name}/${file}`);
    const stat = (file: string): Entry | undefined => {
      const found = this.contents.get(this.prefix + inside(file));
      if (found)
        return { kind: "file", size: found.size, modified: 0, missing: found.size - found.bytes.length };
      return this.list(inside(file)).length > 0
        ? { kind: "folder", size: 0, modified: 0, missing: 0 }
        : undefined;
    };
    const folder: Folder = {
      dir: `${this.dir}/${name}`,
      stat: (file) => Promise.resolve(stat(file)),
      list: (file) => Promise.resolve(this.list(inside(file)).sort()),
      read: (file, offset, length) =>
        Promise.resolve(this.read(inside(file), offset, length) ?? Buffer.alloc(0)),
    };
    return Promise.resolve(base === undefined && stat("") ? folder : undefined);
  }

  /** An archive holds no links. */
  confined(): Files {
    return this;
  }
}
