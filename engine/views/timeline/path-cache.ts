import { CriticalPath } from "./critical-path.ts";
import { halts } from "./intervals.ts";
import type { Trace } from "./trace.ts";
import type { TracedRun } from "./traces.ts";

const REST_FACTOR = 10;

const cache = new WeakMap<Trace, { path: CriticalPath; version: number; restUntil: number }>();

/** The moment up to which a run is drawn. `live` is the window's word: a run's past is unfinished too. */
export function presentOf({ run }: TracedRun, live: boolean): number {
  return run.finished ?? (live ? Math.max(Date.now(), run.updated) : run.updated);
}

/** Null while the journal is being read. A live run's is found anew only as often as its cost allows. */
export function criticalPathOf(data: TracedRun, live: boolean): CriticalPath | null {
  const { run, tables, trace, progress, problem } = data;
  if (progress < 1 && problem === null) return null;
  const end = presentOf(data, live);
  const known = cache.get(trace);
  if (known?.version === trace.version && known.path.end === end) return known.path;
  if (known && live && run.finished === null && performance.now() < known.restUntil) return known.path;
  const started = performance.now();
  const path = new CriticalPath(trace, run.backends, halts(tables.all("halts")), end);
  const restUntil = performance.now() + REST_FACTOR * (performance.now() - started);
  cache.set(trace, { path, version: trace.version, restUntil });
  return path;
}
