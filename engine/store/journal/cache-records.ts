/** A task of some run in the workspace. */
export interface TaskOrigin {
  run: string;
  uid: string;
}

/** What passed between a task with `cache: true` and the cache. A result's `id` is the same in all runs that have it. */
export type CacheRecord = { t: "cache"; at: number; uid: string } & (
  | { event: "waiting"; for: TaskOrigin }
  /** `warning` names the recorded versions that differ. */
  | { event: "taken"; id: string; from: TaskOrigin; savedMs: number; warning?: string | undefined }
  /** With a `reason`, the cache has this very call. */
  | { event: "missed"; key: string; definition: string; reason?: string | undefined }
  | { event: "stored"; id: string }
  /** The cache was not asked, or was not given the result. */
  | { event: "skipped"; reason: string }
);
