import { InputError } from "../../system/input-error.ts";
import type { Files } from "../journal/files.ts";
import { ValueReader } from "../journal/value-reader.ts";
import { RUN_KEY } from "../projection/rows.ts";
import { boundaryAt } from "./indexer.ts";
import { parseRunName, positionOf } from "./moment.ts";
import { Snapshot } from "./snapshot.ts";
import type { IndexedRun, Reading } from "./store.ts";

/** What a store has of a run. */
export interface RunInStore extends Reading {
  present: Snapshot;
  files: Files;
  addBoundary(position: number): Promise<void> | void;
}

/** The run under that name. For a moment that it has not come to, that is the present. */
export async function indexedRun(name: string, stored: RunInStore): Promise<IndexedRun> {
  const { id, moment } = parseRunName(name);
  const { present, files } = stored;
  const { database, series } = present;
  const position = moment === undefined ? undefined : positionOf(present, moment);
  if (position !== undefined && boundaryAt(database, position) < position) await stored.addBoundary(position);
  const tables = position === undefined ? present : new Snapshot(database, position, `${series} ${position}`);
  const { progress, problem } = position === undefined ? stored : { progress: 1, problem: null };
  const run = tables.get("run", RUN_KEY);
  if (!run) throw new InputError(problem ?? `Run ${id} has not begun yet.`);
  // A folder can be copied under another name, and the name is what commands go by.
  return { run: { ...run, id }, tables, files, values: new ValueReader(files), progress, problem };
}
