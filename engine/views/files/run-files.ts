// A run's files: its file values, what its work printed, and its attempts' folders.
//
// Each has a path as if it lay in the run's folder: `files/HASH/NAME`, `output/UID.N.stdout` or `tasks/UID.N/NAME`.
// An attempt's folder may really be on a scratch disk, or with the run that this one was forked from. A path comes
// from a window, and a run's folder from anyone, so neither may lead anywhere else.
import path from "node:path";
import { notedFolders, WORK_DIRS_FILE } from "../../flow/work-dirs-note.ts";
import type { Entry, Files, Folder } from "../../store/journal/files.ts";
import type { RunData, RunRow } from "../../store/projection/rows.ts";
import { InputError } from "../../system/input-error.ts";

const PATH = /^(?:(files|output)|tasks\/([a-z]+\.\d+)\.(\d+))(?:\/(.+))?$/s;

export interface RunFolder {
  run: Pick<RunRow, "started" | "fork">;
  files: Files;
}

export interface FoundFile extends Entry {
  path: string;
  /** Where it really is. */
  location: string;
}

export class RunFiles {
  /** The run, then its parent, and so on as far as they exist. */
  private readonly lineage: RunFolder[];

  constructor(
    private readonly data: RunData & RunFolder,
    runById: (id: string) => RunFolder | undefined,
  ) {
    this.lineage = [data];
    for (const { run } of this.lineage) {
      const parent = run.fork ? runById(run.fork.parent) : undefined;
      if (parent && parent.run.started < run.started) this.lineage.push(parent);
    }
  }

  async stat(file: string): Promise<FoundFile | undefined> {
    const place = await this.locate(file);
    return place && found(...place, file);
  }

  async names(file: string): Promise<string[]> {
    const place = await this.locate(file);
    return place?.[0].list(place[1]) ?? [];
  }

  /** The first `limit` of what a folder holds. */
  async list(file: string, limit = Infinity): Promise<{ total: number; entries: FoundFile[] }> {
    const place = await this.locate(file);
    if (!place) return { total: 0, entries: [] };
    const [folder, inside] = place;
    const names = await folder.list(inside);
    const entries = await Promise.all(
      names.slice(0, limit).map((name) => found(folder, path.posix.join(inside, name), `${file}/${name}`)),
    );
    return { total: names.length, entries: entries.filter((entry) => entry !== undefined) };
  }

  /** A file itself, or all in a folder but its folders. Links to folders, which can form a circle, are not entered. */
  async *walk(start: FoundFile): AsyncGenerator<FoundFile> {
    if (start.kind !== "folder" || start.link) return yield start;
    for (const entry of (await this.list(start.path)).entries) yield* this.walk(entry);
  }

  /** Gives what reads a range of the file. */
  async open(file: string): Promise<OpenFile> {
    const place = await this.locate(file);
    const entry = place && (await found(...place, file));
    if (!place || entry?.kind !== "file") throw new InputError(`This run has no file ${file}.`);
    const [folder, name] = place;
    return { ...entry, read: (offset, length) => folder.read(name, offset, length) };
  }

  /** The `UID.N` of each attempt that may have a folder. It spares a look for each of the many that have none. */
  async attemptsWithFolders(): Promise<Set<string>> {
    const roots = this.lineage.flatMap(({ files }) => rootsOf(files).map((root) => files.enter(...root)));
    const lists = await Promise.all(roots.map(async (root) => (await root)?.list("") ?? []));
    return new Set(lists.flat());
  }

  private async locate(file: string): Promise<[Folder, string] | undefined> {
    const [whole, own, uid = "", execution, name = ""] = PATH.exec(file) ?? [];
    if (whole === undefined || name.includes("\0") || name.split("/").includes("..")) return undefined;
    const folder = own ? await this.data.files.enter(own) : await this.attemptFolder(uid, Number(execution));
    return folder && [folder, name];
  }

  private async attemptFolder(uid: string, execution: number): Promise<Folder | undefined> {
    const history = this.data.tables.get("work", uid)?.history;
    const began = history?.find((attempt) => attempt.execution === execution)?.started ?? Infinity;
    // After the fork's point a parent has other work under the same uids.
    const maker = this.lineage.find(({ run }) => run.fork === null || run.started <= began);
    for (const { files } of new Set([this.data, maker ?? this.data])) {
      for (const [root, base] of rootsOf(files)) {
        const folder = await files.enter(`${root}/${uid}.${execution}`, base);
        if (folder) return folder;
      }
    }
    return undefined;
  }
}

export interface OpenFile extends FoundFile {
  read(offset: number, length: number): Promise<Buffer>;
}

/** As long as it was when it was opened, a piece at a time. */
export async function* contentsOf(file: OpenFile): AsyncGenerator<Buffer> {
  for (let offset = 0; offset < file.size;) {
    const piece = await file.read(offset, Math.min(1 << 20, file.size - offset));
    if (piece.length === 0) throw new InputError(`${file.location} shrank while it was read. Try again.`);
    offset += piece.length;
    yield piece;
  }
}

async function found(folder: Folder, name: string, file: string): Promise<FoundFile | undefined> {
  const entry = await folder.stat(name);
  return entry && { ...entry, path: file, location: path.join(folder.dir, name) };
}

/** The folders that hold a run's attempts' folders, as the arguments of `enter`. */
function rootsOf(files: Files): [name: string, base?: string][] {
  const note = files.confined().read(WORK_DIRS_FILE)?.toString() ?? "";
  return [["tasks"], ...notedFolders(note, path.basename(files.dir))];
}
