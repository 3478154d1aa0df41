// Runs' sizes on disk, for lists. A small run is measured each time. The size of one with many files is remembered
// beside the index, until its journal or one of its top folders changes, and for at most a day.
import fs from "node:fs";
import path from "node:path";
import { publish } from "../../system/publish.ts";
import { diskUsage, foldersOfRun } from "./disk-usage.ts";
import { indexFolder, isOwn, makeIndexFolder } from "./index-folder.ts";
import { liveOwner } from "./owner.ts";
import { runDir } from "./workspace.ts";

const MIN_REMEMBERED_ENTRIES = 40;
const MAX_AGE_MS = 24 * 3_600_000;

interface Remembered {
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
    this.remembered = this.load();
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
    if (!this.unsaved) return;
    try {
      makeIndexFolder(this.workspace, path.dirname(this.file));
      publish(this.file, JSON.stringify([...this.remembered]));
    } catch {
      // The next list measures again.
    }
  }

  private measure(id: string, fresh: boolean): number {
    const dir = runDir(this.workspace, id);
    const folders = foldersOfRun(dir);
    const known = this.remembered.get(id);
    if (!fresh && known && known.stamp === stampOf(folders) && !liveOwner(dir)) return known.bytes;
    const at = Date.now();
    const { bytes, entries } = diskUsage(folders);
    if (this.remembered.delete(id)) this.unsaved = true;
    // A run that changed while it was measured would be remembered with a size that it never had.
    if (entries >= MIN_REMEMBERED_ENTRIES && !liveOwner(dir) && Math.max(...changeTimes(folders)) < at) {
      this.remembered.set(id, { stamp: stampOf(folders), bytes, at });
      this.unsaved = true;
    }
    return bytes;
  }

  private load(): Map<string, Remembered> {
    try {
      const saved = isOwn() ? (JSON.parse(fs.readFileSync(this.file, "utf8")) as [string, Remembered][]) : [];
      return new Map(saved.filter(([, { at }]) => Date.now() - at < MAX_AGE_MS));
    } catch {
      return new Map();
    }
  }
}

function changeTimes([dir = "", ...scratch]: string[]): number[] {
  const tops = fs.readdirSync(dir).map((name) => path.join(dir, name));
  return [dir, ...tops, ...scratch].map((one) => fs.lstatSync(one, { throwIfNoEntry: false })?.ctimeMs ?? 0);
}

function stampOf(folders: string[]): string {
  return changeTimes(folders).join();
}
