// The index: a run's rows in SQLite, each with the stretch of the journal over which it held.
//
// It is a cache, and says nothing that the journal does not. A position is an offset in the journal. Rows are written
// at boundaries, and never change for a position that has been written, so a reader at one needs no lock. Nothing in
// this folder touches a disk: a host and an exported page each give it their own SQLite and files.
import type { Files } from "../journal/files.ts";
import type { ValueReader } from "../journal/value-reader.ts";
import type { RunData, RunRow } from "../projection/rows.ts";
import type { Snapshot } from "./snapshot.ts";

/** All that the views know of where runs are kept. */
export interface Store {
  /** The workspace's own files. */
  readonly files: Files;
  list(): Promise<ReadonlyMap<string, ListedRun>>;
  /** The run as far as it has been indexed. The first call starts that. `name` is as for `parseRunName`. */
  open(name: string): Promise<IndexedRun>;
  /** The run with all that its journal holds by now. */
  read(name: string): Promise<IndexedRun>;
  /** A run's bytes on disk, or null before they are measured. It never waits. */
  sizeOf?(id: string): number | null;
}

export interface Reading {
  /** How much of the journal has been read, from 0 to 1. It stays at 1 once the end has been reached. */
  progress: number;
  /** Why the rest cannot be read. */
  problem: string | null;
}

/** A run's own row, without its counts of tasks. */
export interface Headline extends Reading {
  run: RunRow | undefined;
  /** Changes when the journal is replaced, and not when it grows. */
  edition: number;
}

export interface ListedRun extends Headline {
  files: Files;
  values: ValueReader;
}

export interface IndexedRun extends RunData, Reading {
  tables: Snapshot;
  files: Files;
}

export interface Changes {
  list: boolean;
  runs: string[];
}
