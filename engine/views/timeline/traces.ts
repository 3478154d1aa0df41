// Only the views of a run's shape in time need all of it in memory, so it is loaded when one of them first asks.
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { changedRows } from "../../store/index/changed-rows.ts";
import type { Snapshot } from "../../store/index/snapshot.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { Trace, TRACED_TABLES } from "./trace.ts";

/** Spans in memory, over all runs. */
const MAX_HELD = 1_000_000;
/** Two runs side by side, and a moment of each, are kept at any size. */
const MIN_KEPT = 4;
const MAX_KEPT = 32;
/** The longest that loading keeps other questions waiting, give or take a page. */
const SLICE_MS = 20;

export interface TracedRun extends IndexedRun {
  trace: Trace;
}

interface Held {
  trace: Trace;
  /** The boundary that the trace has come to. */
  position: number;
  loaded: Promise<void>;
}

export class Traces {
  private readonly held: LRUCache<string, Held>;

  constructor(private readonly maxHeld = MAX_HELD) {
    this.held = new LRUCache({ max: MAX_KEPT, maxSize: maxHeld });
  }

  async of(data: IndexedRun): Promise<TracedRun> {
    const { series } = data.tables;
    const held = this.held.get(series) ?? { trace: new Trace(), position: 0, loaded: Promise.resolve() };
    held.loaded = held.loaded.then(() => catchUp(held, data));
    this.keep(series, held);
    try {
      await held.loaded;
    } catch (error) {
      this.held.delete(series);
      throw error;
    }
    this.keep(series, held);
    return { ...data, trace: held.trace.settle() };
  }

  private keep(series: string, held: Held): void {
    const size = Math.min(1 + held.trace.work.size + held.trace.spans.size, this.maxHeld / MIN_KEPT);
    // The cache takes a new size only with a new value.
    this.held.delete(series);
    this.held.set(series, held, { size: Math.floor(size) });
  }
}

async function catchUp(held: Held, { run, tables }: IndexedRun): Promise<void> {
  if (tables.position <= held.position) return;
  held.trace.takeRun(run);
  let deadline = performance.now() + SLICE_MS;
  const pages = pagesTaken(held.trace, tables, held.position);
  while (!pages.next().done) {
    if (performance.now() < deadline) continue;
    await sleep(0);
    deadline = performance.now() + SLICE_MS;
  }
  held.position = tables.position;
}

/** Feeds a trace what has changed since the boundary at `position`. */
export function* pagesTaken(trace: Trace, tables: Snapshot, position: number): Generator<void> {
  for (const table of TRACED_TABLES)
    for (const rows of changedRows(tables, table, position)) yield trace.take(table, rows);
}
