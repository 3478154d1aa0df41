// The seam between a run and a store that lives in its graphs' memory. The run decides which writes stand.
import type { Owner } from "../flow/scheduler/owner.ts";
import type { Work } from "../flow/scheduler/work.ts";
import type { StoreWrite } from "../store/journal/store-records.ts";
import type { Encoded } from "../values/encoded.ts";

export type ItemWrite = StoreWrite<Encoded>;

/** Each call takes effect before any code that the run releases after it. */
export interface GraphStore {
  /** Makes the writes of an earlier process again, in order. */
  restore(writes: ItemWrite[]): void;
  /** Leaves each item as it would be without these writes. */
  undo(ids: string[]): void;
  /** These writes will never be undone. */
  settle(ids: string[]): void;
}

/** A store of any other kind keeps its own items, and is known only by the name of its class. */
export type CycleStore = GraphStore | string;

/** A run's stores, as the code that starts a cycle finds them. */
export interface Stores {
  /** For the config of a cycle that `owner` starts. Inside another cycle, that one answers for it. */
  argumentsOf(store: GraphStore, graph: string, owner: Owner): [path: string, value: Encoded][];
  /** Call it before anything else can wait for the cycle. */
  follow(cycle: Work, store: GraphStore): void;
}
