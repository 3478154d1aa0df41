import path from "node:path";
import { InputError } from "../../system/input-error.ts";
import { DiskFiles } from "../journal/disk-files.ts";
import { RunFollower, type RunSource } from "../projection/follower.ts";
import { MemoryTables } from "../projection/memory-tables.ts";
import { HEADLINES, RUN_KEY, type RunData, type RunRow, type Tables } from "../projection/rows.ts";
import { liveOwner } from "./owner.ts";

export function runSource(dir: string): RunSource {
  return { files: new DiskFiles(dir), isOwned: () => liveOwner(dir) !== undefined };
}

/** A whole run in memory, for readers that have no index: the command line and `openRun`. */
export class RunRecord extends RunFollower<MemoryTables> implements RunData {
  constructor(readonly dir: string) {
    super(runSource(dir), new MemoryTables());
    this.refresh();
  }

  get run(): RunRow {
    return runRow(this.tables, this.dir);
  }
}

/** The run's own row, without the cost of parsing its work. Its counts are therefore all zero. */
export function readRunRow(dir: string): RunRow {
  const { tables } = new RunFollower(runSource(dir), new MemoryTables(), { types: HEADLINES }).refresh();
  return runRow(tables, dir);
}

export function runRow(tables: Pick<Tables, "get">, dir: string): RunRow {
  const run = tables.get("run", RUN_KEY);
  if (!run) throw new InputError(`The journal in ${dir} has no whole line: the run ended before it began.`);
  // A folder can be copied under another name, and the name is what commands go by.
  return { ...run, id: path.basename(dir) };
}
