// Runs' sizes on disk, for lists. The size of a run with no owner is remembered beside the index, until Flowscope
// changes the run or somebody changes one of its top folders, and for at most a day.
import fs from "node:fs";
import path from "node:path";
import { diskUsage, foldersOfRun } from "./disk-usage.ts";
import { indexFolder, loadEntries, saveEntries } from "./index-folder.ts";
import { liveOwner } from "./owner.ts";
import { runDir } from "./workspace.ts";

/** Whatever changes a run takes it first, which shows in `owners`. Jobs left with Slurm report to their own folder. */
const WATCHED = ["", "journal.jsonl", "owners", "tasks", "slurm/attempts"];
const MAX_AGE_MS = 24 * 3_600_000;

interface Remembered {
  scratch: string[];
  stamp: string;
  bytes: number;
  at: number;
}

export class RunSizes {
  private readonly file: string;
  private readonly remembered: Map<string, Remembered>;
  private unsaved = false;

  constructor(private readonly workspace: string) {
    this.file = path.join(indexFolder(workspace), "sizes.json");
    const saved = [...loadEntries<Remembered>(this.file)];
    this.remembered = new Map(saved.filter(([, one]) => Date.now() - one?.at < MAX_AGE_MS));
  }

  /** In bytes. Null for a run that is gone or cannot be read. */
  of(id: string, fresh = false): number | null {
    try {
      return this.measure(id, fresh);
    } catch {
      return null;
    }
  }

  save(): void {
    if (this.unsaved) saveEntries(this.workspace, this.file, [...this.remembered]);
  }

  private measure(id: string, fresh: boolean): number {
    const dir = runDir(this.workspace, id);
    const known = fresh ? undefined : this.remembered.get(id);
    if (known && known.stamp === stampOf(dir, known.scratch)) return known.bytes;
    const scratch = foldersOfRun(dir).slice(1);
    // Taken first, so that a change during the measuring voids it.
    const stamp = stampOf(dir, scratch);
    const owned = liveOwner(dir) !== undefined;
    const { bytes } = diskUsage([dir, ...scratch]);
    if (!owned) this.remembered.set(id, { scratch, stamp, bytes, at: Date.now() });
    this.unsaved ||= !owned;
    return bytes;
  }
}

function stampOf(dir: string, scratch: string[]): string {
  const watched = [...WATCHED.map((name) => `${dir}/${name}`), ...scratch];
  return watched.map((one) => fs.lstatSync(one, { throwIfNoEntry: false })?.ctimeMs).join();
}
