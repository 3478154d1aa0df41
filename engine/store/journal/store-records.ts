// What graphs write to LangGraph's store, the memory that they keep beside their state.
import type { DiscardRecord } from "./replay-records.ts";
import type { Stored } from "./value-reader.ts";

/** One put, or with no `value` one delete. */
export interface StoreWrite<V = Stored> {
  id: string;
  at: number;
  namespace: string[];
  key: string;
  value?: V | undefined;
  /** The fields to embed, or false for none, where the put said so. */
  index?: string[] | false | undefined;
  /** Why `value` only describes what was put, and cannot be restored. */
  refusal?: string | undefined;
}

/** It comes again, with a higher `seq`, when a replay puts it over the write of a cycle that has run anew. */
export interface StoreRecord<V = Stored> extends StoreWrite<V> {
  t: "store";
  /** Of the writes to one item, the highest holds. */
  seq: number;
  /** A store is named after the first graph to have it. */
  store: string;
  /** The cycle's uid. */
  thread: string;
  step?: number | undefined;
  node?: string | undefined;
  path?: string | undefined;
  /** For a run's first: what the `thread_id`s that its nodes saw began with. */
  threadPrefix?: string | undefined;
}

/** These writes are undone, since the node that made them runs again. */
export interface UnstoreRecord {
  t: "unstore";
  at: number;
  thread: string;
  ids: string[];
}

export function itemId({ namespace, key }: Pick<StoreWrite, "namespace" | "key">): string {
  return JSON.stringify([namespace, key]);
}

export function isDiscardedBy(
  { uids, steps }: DiscardRecord,
  { thread, step = -1 }: Pick<StoreRecord, "thread" | "step">,
): boolean {
  return uids.includes(thread) && step >= (steps[thread] ?? -1);
}
