import { setTimeout as sleep } from "node:timers/promises";
import { compareRuns } from "./compare-runs.ts";
import type { Comparison } from "./comparison.ts";
import type { Tolerance } from "./tolerance.ts";
import type { IndexedRun, Store } from "../../store/index/store.ts";

const REST_FACTOR = 4;

type Compare = (left: string, right: string, tolerance: Tolerance) => Promise<Comparison>;

/** A comparison reads both runs whole, so after each one the host rests from them in proportion to its cost. */
export function pacedComparison(store: Store): Compare {
  let last: { pair: string; key: string; restUntil: number; comparison: Comparison } | undefined;
  // Half of a finished run would pass for a run in progress.
  const readThrough = async (name: string): Promise<IndexedRun> => {
    const data = await store.open(name);
    return data.progress < 1 ? store.read(name) : data;
  };
  return async (left, right, tolerance) => {
    const pair = JSON.stringify([left, right, tolerance]);
    const keyOf = (runs: IndexedRun[]): string => [pair, ...runs.map(({ tables }) => tables.version)].join();
    const both = (): Promise<[IndexedRun, IndexedRun]> =>
      Promise.all([readThrough(left), readThrough(right)]);
    let runs = await both();
    if (last?.pair === pair && last.key !== keyOf(runs) && last.restUntil > performance.now()) {
      await sleep(last.restUntil - performance.now(), null, { ref: false });
      runs = await both();
    }
    const key = keyOf(runs);
    if (last?.key === key) return last.comparison;
    const started = performance.now();
    const comparison = compareRuns(...runs, tolerance);
    last = {
      pair,
      key,
      comparison,
      restUntil: performance.now() + REST_FACTOR * (performance.now() - started),
    };
    return comparison;
  };
}
