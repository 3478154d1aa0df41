import { Worker } from "node:worker_threads";
import { entryPath } from "../../system/installation.ts";

const MIN_PAUSE_MS = 3000;
/** Measuring takes at most about a tenth of the time. */
const PAUSE_FACTOR = 10;

/** Gives a run's size as last measured, or null before that. Runs are measured only while somebody asks. */
export function backgroundSizes(workspace: string): (id: string) => number | null {
  const sizes = new Map<string, number | null>();
  let next = 0;
  const measure = (): void => {
    const began = performance.now();
    next = Infinity;
    new Worker(entryPath("sizes-thread"), { workerData: workspace, execArgv: [] })
      .on("message", ([id, size]: [string, number | null]) => sizes.set(id, size))
      // The list of runs says what is wrong with a workspace that cannot be read.
      .on("error", () => sizes.clear())
      .on("exit", () => {
        next = performance.now() + Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (performance.now() - began));
      })
      .unref();
  };
  return (id) => {
    if (performance.now() >= next) measure();
    return sizes.get(id) ?? null;
  };
}
