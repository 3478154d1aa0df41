/** `result` and `work` decide whether two runs agree. The others are shown and do not count. */
export type Area =
  | "work"
  | "result"
  | "settings"
  | "ignored"
  | "unshared"
  | "metrics"
  | "state"
  | "spans"
  | "duration";

export interface Difference {
  area: Area;
  /** In words, such as `cycle 2, planner_agent, task reason_about_plan: arguments[0].expected`. */
  where: string;
  /** Previews; null where that run has nothing there. */
  left: string | null;
  right: string | null;
  /** For `work`, the component on each side. */
  uids?: [string | null, string | null];
  cycle?: number | null;
}

export interface Comparison {
  /** `same so far` while either run is live. `unrelated` runs have no component in common. */
  verdict: "same" | "same so far" | "different" | "unrelated";
  /** Those that count, earliest first. */
  differences: Difference[];
  /** Those that do not count. */
  notes: Difference[];
  /** Whether either list was cut short. */
  truncated: boolean;
  /** The pairs of components that have ended on both sides and agree. */
  agreeing: number;
  /** Only against an imported summary: how many keys one result has and the other lacks. They do not count. */
  unshared?: number | undefined;
}
