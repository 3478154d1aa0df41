import { setTimeout as sleep } from "node:timers/promises";
import { compareRuns } from "../../compare/compare-runs.ts";
import type { Comparison } from "../../compare/comparison.ts";
import type { WorkspaceIndex } from "../../index/workspace-index.ts";

const REST_FACTOR = 4;
const WAIT_MS = 30;

/** A comparison reads both runs whole, so after each one the host rests from them in proportion to its cost. */
export function pacedComparison(index: WorkspaceIndex): (left: string, right: string) => Promise<Comparison> {
  let last = { pair: "", restUntil: 0 };
  return async (left, right) => {
    const pair = `${left}/${right}`;
    if (pair === last.pair)
      await sleep(Math.max(0, last.restUntil - performance.now()), null, { ref: false });
    // Half of a finished run would pass for a run in progress.
    const reading = (id: string): boolean => index.open(id).progress < 1 && index.open(id).problem === null;
    while (reading(left) || reading(right)) await sleep(WAIT_MS, null, { ref: false });
    const started = performance.now();
    const comparison = compareRuns(index.open(left), index.open(right));
    last = { pair, restUntil: performance.now() + REST_FACTOR * (performance.now() - started) };
    return comparison;
  };
}
