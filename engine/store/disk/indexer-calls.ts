// What a host and its indexer's thread say to each other.
import type { Headline, Reading } from "../index/store.ts";

export interface IndexState extends Reading {
  file: string;
  /** Changes when the database is built again. Undefined while there is none. */
  generation: string | undefined;
  /** The latest boundary. */
  position: number;
}

export interface IndexerCalls {
  /** Looks at the workspace now. */
  refresh(): void;
  /** Keeps the run indexed from now on, and waits until there is something to show, or with `whole` all. */
  open(id: string, whole: boolean): Promise<void>;
  addBoundary(id: string, position: number): Promise<void>;
  /** A reader has found this generation of the run's database to be damaged. */
  failed(id: string, generation: string | undefined, problem: string): void;
  release(id: string): void;
  close(): void;
}

export interface IndexerEvents {
  /** What a call has changed comes before its answer. A run that is gone has no headline. */
  changed(headlines: [id: string, Headline | undefined][], states: [id: string, IndexState][]): void;
}
