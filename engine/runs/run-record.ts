import path from "node:path";
import { MemoryTables } from "../journal/memory-tables.ts";
import { project, projectInterruption } from "../journal/projection/project.ts";
import { readBatch, readJournal } from "../journal/reader.ts";
import { RUN_KEY, type RunRow, type Tables } from "../journal/rows.ts";
import { ValueStore } from "../journal/value-store.ts";
import { InputError } from "../input-error.ts";
import { liveOwner } from "./owner.ts";

/** A run as its readers see it, from memory or from the index. */
export interface RunData {
  run: RunRow;
  tables: Pick<Tables, "get" | "all">;
  values: ValueStore;
}

/** Follows one journal into memory, for readers that have no index: the command line and `openRun`. */
export class RunRecord implements RunData {
  readonly tables = new MemoryTables();
  readonly values: ValueStore;
  private offset = 0;

  constructor(readonly dir: string) {
    this.values = new ValueStore(dir);
    this.refresh();
  }

  get run(): RunRow {
    return runRow(this.tables, this.dir);
  }

  /** Reads what has been written since the last time. */
  refresh(): this {
    const owned = liveOwner(this.dir) !== undefined;
    for (
      let batch;
      (batch = readBatch(this.dir, this.offset)).offset > this.offset;
      this.offset = batch.offset
    ) {
      project(batch.records, this.tables, this.values);
    }
    // Asked twice: a resume may have begun, and written, since the first look.
    if (!owned && !liveOwner(this.dir)) projectInterruption(this.tables, this.values);
    return this;
  }
}

/** The run's own row, without the cost of parsing its work. Its counts are therefore all zero. */
export function readRunRow(dir: string): RunRow {
  const tables = new MemoryTables();
  const values = new ValueStore(dir);
  const owned = liveOwner(dir) !== undefined;
  project(readJournal(dir, ["run", "begin", "finish", "pause", "continue", "settings"]), tables, values);
  if (!owned && !liveOwner(dir)) projectInterruption(tables, values);
  return runRow(tables, dir);
}

export function runRow(tables: Tables, dir: string): RunRow {
  const run = tables.get("run", RUN_KEY);
  if (!run) throw new InputError(`The journal in ${dir} has no whole line: the run ended before it began.`);
  // A folder can be copied under another name, and the name is what commands go by.
  return { ...run, id: path.basename(dir) };
}
