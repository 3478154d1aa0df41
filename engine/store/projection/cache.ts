import type { CacheRecord, TaskOrigin } from "../journal/cache-records.ts";
import type { Projection } from "./projection.ts";

/** The run's row is sent whole to the window each time that it changes. */
const MAX_WARNINGS = 5;

/** Over all of a run's starts. */
export interface CacheTotals {
  hits: number;
  savedMs: number;
  warnings: string[];
}

export interface TaskCache {
  waitingFor?: TaskOrigin | undefined;
  taken?: { from: TaskOrigin; savedMs: number; warning?: string | undefined };
  missed?: { at: number; key: string; definition: string; reason?: string | undefined };
  stored?: true;
  skipped?: string;
}

export function projectCache({ run, tables }: Projection, record: CacheRecord): void {
  if (record.event === "taken") {
    const { hits, savedMs, warnings } = run.cache;
    const all = new Set([...warnings, ...(record.warning === undefined ? [] : [record.warning])]);
    run.cache = {
      hits: hits + 1,
      savedMs: savedMs + record.savedMs,
      warnings: [...all].slice(0, MAX_WARNINGS),
    };
  }
  const row = tables.get("work", record.uid);
  if (row)
    tables.put("work", row.uid, {
      ...row,
      cache: { ...row.cache, waitingFor: undefined, ...factsOf(record) },
    });
}

function factsOf(record: CacheRecord): TaskCache {
  switch (record.event) {
    case "waiting":
      return { waitingFor: record.for };
    case "taken":
      return { taken: { from: record.from, savedMs: record.savedMs, warning: record.warning } };
    case "missed":
      return {
        missed: { at: record.at, key: record.key, definition: record.definition, reason: record.reason },
      };
    case "stored":
      return { stored: true };
    case "skipped":
      return { skipped: record.reason };
  }
}
