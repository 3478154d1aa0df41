import type { RunRow } from "../store/projection/rows.ts";
import { duration } from "./terminal.ts";

export function cacheWarnings({ cache }: RunRow): string[] {
  return cache.warnings.map(
    (changes) =>
      `Warning: cached results were made with other versions: ${changes}. If that matters, raise the task's version.`,
  );
}

export function cacheSavings({ cache: { hits, savedMs } }: RunRow): string[] {
  return hits === 0
    ? []
    : [`${hits} ${hits === 1 ? "result" : "results"} came from the cache, which saved ${duration(savedMs)}.`];
}
