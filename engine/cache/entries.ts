// The cache's entries. One only points at a result in some run, so deleting runs frees all the room, and a run that
// takes a result becomes one more place to find it.
import fs from "node:fs";
import path from "node:path";
import {
  CACHE_FOLDER,
  logFolder,
  loggedCalls,
  loggedRuns,
  type LoggedCall,
} from "../store/cache/task-log.ts";
import type { TaskOrigin } from "../store/journal/cache-records.ts";
import { DiskFiles } from "../store/journal/disk-files.ts";
import { journalPath } from "../store/journal/journal-file.ts";
import type { Stored } from "../store/journal/value-reader.ts";
import { makePrivateFolder, runDir } from "../store/runs/workspace.ts";
import { publish } from "../system/publish.ts";

/** A change to what a key or an entry means raises it, and so starts an empty cache. */
export const CACHE_FORMAT = 1;
/** Of one result, beside the run that made it. */
const MAX_COPIES = 3;

export interface Entry {
  id: string;
  /** When the result was made. */
  made: number;
  origin: TaskOrigin;
  /** The run whose values and files `content` is in. */
  holder: string;
  ranMs: number;
  /** `[result, metrics]` */
  content: Stored;
  /** The SHA-256 of each source file, by its path from the workspace. */
  sources: Record<string, string>;
  /** For a command. */
  inputs: { digests: Record<string, string>; executable: string | null } | undefined;
  /** The ids of the cached results that went into it. */
  restsOn: string[];
  /** The name of a file in `versions`. */
  versions: string;
}

export class Entries {
  readonly dir: string;
  private readonly swept = new Set<string>();

  constructor(readonly workspace: string) {
    this.dir = path.join(workspace, CACHE_FOLDER);
  }

  prepare(): void {
    if (!fs.existsSync(this.dir)) makePrivateFolder(this.workspace, this.dir);
  }

  folderOf(key: string): string {
    return path.join(this.dir, "entries", key.slice(0, 2), key);
  }

  /** The newest result first. Entries whose runs are gone are removed on the way. */
  find(key: string): Entry[] {
    return this.read(key)
      .map(([, entry]) => entry)
      .sort((a, b) => b.made - a.made);
  }

  add(key: string, entry: Entry, task: string, call: Omit<LoggedCall, "key">): void {
    this.sweep(task);
    const copies = this.read(key).filter(
      ([, { id, holder, origin }]) => id === entry.id && holder !== origin.run,
    );
    if (copies.some(([, { holder }]) => holder === entry.holder)) return;
    publish(
      path.join(this.folderOf(key), `${Date.now()}-${entry.holder}-${entry.id}.json`),
      JSON.stringify(entry),
    );
    for (const [file] of copies.slice(0, 1 - MAX_COPIES)) fs.rmSync(file, { force: true });
    const log = path.join(this.workspace, logFolder(task), entry.holder);
    fs.mkdirSync(path.dirname(log), { recursive: true });
    fs.appendFileSync(log, `${JSON.stringify({ ...call, key })}\n`);
  }

  /** For good: the runs that have a copy must not offer it again. */
  discard(id: string): void {
    publish(path.join(this.dir, "discarded", path.basename(id)), "");
  }

  isDiscarded({ id, restsOn }: Entry): boolean {
    return [id, ...restsOn].some((one) =>
      fs.existsSync(path.join(this.dir, "discarded", path.basename(one))),
    );
  }

  /** With their files, in the order in which they were added. */
  private read(key: string): [string, Entry][] {
    const folder = this.folderOf(key);
    const names = fs.existsSync(folder)
      ? fs.readdirSync(folder).filter((name) => name.endsWith(".json"))
      : [];
    return names.sort().flatMap((name): [string, Entry][] => {
      const file = path.join(folder, name);
      const entry = parsed(file);
      if (entry && this.exists(entry.holder)) return [[file, entry]];
      fs.rmSync(file, { force: true });
      return [];
    });
  }

  /** Entries that nobody asks for again would otherwise outlast their runs. */
  private sweep(task: string): void {
    if (this.swept.has(task)) return;
    this.swept.add(task);
    const files = new DiskFiles(this.workspace);
    for (const run of loggedRuns(files, task).filter((id) => !this.exists(id))) {
      for (const { key } of loggedCalls(files, task, run)) this.read(path.basename(key));
      fs.rmSync(path.join(this.workspace, logFolder(task), run), { force: true });
    }
  }

  private exists(run: string): boolean {
    return fs.existsSync(journalPath(runDir(this.workspace, run)));
  }
}

/** Nothing for one that another run has just removed, or that a power cut has left empty. */
function parsed(file: string): Entry | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8")) as Entry;
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
