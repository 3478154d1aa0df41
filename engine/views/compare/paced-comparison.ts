import { setTimeout as sleep } from "node:timers/promises";
import { compareRuns } from "./compare-runs.ts";
import type { Comparison } from "./comparison.ts";
import type { Tolerance } from "./tolerance.ts";
import type { WorkspaceIndex } from "../../store/index/workspace-index.ts";

const REST_FACTOR = 4;

type Compare = (left: string, right: string, tolerance: Tolerance) => Promise<Comparison>;

/** A comparison reads both runs whole, so after each one the host rests from them in proportion to its cost. */
export function pacedComparison(index: WorkspaceIndex): Compare {
  let last: { pair: string; key: string; restUntil: number; comparison: Comparison } | undefined;
  return async (left, right, tolerance) => {
    const pair = JSON.stringify([left, right, tolerance]);
    const keyNow = (): string =>
      [
        pair,
        ...[left, right].map((id) => index.open(id).tables).map((t) => [t.number, t.trace.version]),
      ].join();
    if (last?.pair === pair && last.key !== keyNow())
      await sleep(Math.max(0, last.restUntil - performance.now()), null, { ref: false });
    // Half of a finished run would pass for a run in progress.
    for (const id of [left, right]) if (index.open(id).progress < 1) await index.read(id);
    const key = keyNow();
    if (last?.key === key) return last.comparison;
    const started = performance.now();
    const comparison = compareRuns(index.open(left), index.open(right), tolerance);
    last = {
      pair,
      key,
      comparison,
      restUntil: performance.now() + REST_FACTOR * (performance.now() - started),
    };
    return comparison;
  };
}
