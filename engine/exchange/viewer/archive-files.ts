import type { Files } from "../../store/journal/files.ts";
import type { ArchiveHeader } from "../export/archive.ts";

/** By their paths from the workspace. Of a long log, `bytes` are only the last. */
type Contents = ReadonlyMap<string, { size: number; bytes: Buffer }>;

export function unpack(archive: Buffer): { header: ArchiveHeader; files: ArchiveFiles } {
  let offset = archive.indexOf("\n") + 1;
  const header = JSON.parse(archive.toString("utf8", 0, offset)) as ArchiveHeader;
  const contents = new Map<string, { size: number; bytes: Buffer }>();
  for (const { path, size, kept } of header.files) {
    contents.set(path, { size, bytes: archive.subarray(offset, offset + kept) });
    offset += kept;
  }
  return { header, files: new ArchiveFiles(contents, header.workspace, "") };
}

/** A folder of the workspace, as far as an export has it. */
export class ArchiveFiles implements Files {
  constructor(
    private readonly contents: Contents,
    readonly dir: string,
    private readonly prefix: string,
  ) {}

  folder(name: string): ArchiveFiles {
    return new ArchiveFiles(this.contents, `${this.dir}/${name}`, `${this.prefix}${name}/`);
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

  list(folder: string): string[] {
    const inside = `${this.prefix}${folder}/`;
    const paths = [...this.contents.keys()].filter((path) => path.startsWith(inside));
    return [...new Set(paths.map((path) => path.slice(inside.length).split("/")[0] as string))];
  }

  /** An archive holds no links. */
  confined(): Files {
    return this;
  }
}
