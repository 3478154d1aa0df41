import type { WorkFilter } from "../../engine/host/protocol.ts";

const TABS = ["decisions", "selection", "outcome", "output", "settings"] as const;
export type Tab = (typeof TABS)[number];

/** What the window shows. It lives in the URL, so reload and Back work. */
export interface View extends WorkFilter {
  /** One run, or two side by side. */
  runs: string[];
  /** The selected uid in each column. A column with none shows the counterpart of the other's. */
  work: [string | null, string | null];
  /** Null lets each run open on what matters most in it. */
  tab: Tab | null;
}

export const NOTHING_SELECTED: Omit<View, "runs"> = { node: null, only: null, work: [null, null], tab: null };

export function parseView(hash: string): View {
  const query = new URLSearchParams(hash.replace(/^#/, ""));
  const only = query.get("only");
  return {
    runs: [...new Set(query.getAll("run"))].filter(Boolean).slice(0, 2),
    node: query.get("node"),
    only: only === "retried" || only === "failed" ? only : null,
    work: [query.get("left"), query.get("right")],
    tab: TABS.find((tab) => tab === query.get("tab")) ?? null,
  };
}

export function formatView({ runs, node, only, work: [left, right], tab }: View): string {
  const query = new URLSearchParams(runs.map((id) => ["run", id]));
  for (const [key, value] of Object.entries({ node, only, left, right, tab })) {
    if (value !== null) query.set(key, value);
  }
  return `#${query}`;
}
