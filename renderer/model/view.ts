// `model` holds what all panes share, and draws nothing: the view, a run's column, and the commands that steer a
// run. The view is the one selection. It lives in the address, and any address parses to a valid view.
import type { WorkFilter } from "../../engine/host/protocol.ts";

const TABS = ["decisions", "selection", "state", "agents", "outcome", "output", "settings"] as const;
export type Tab = (typeof TABS)[number];

/** What the window shows. It lives in the URL, so reload and Back work. */
export interface View extends WorkFilter {
  /** One run, or two side by side. */
  runs: string[];
  /** One of `PAGES`, shown in place of the runs. */
  page: string | null;
  /** One of `RUN_VIEWS`; null is the first. */
  view: string | null;
  /** The moment that every pane is taken back to: before a step's number, or before a task's uid. */
  at: string | null;
  /** The selected uid in each column. A column with none shows the counterpart of the other's. */
  work: [string | null, string | null];
  /** Null lets each run open on what matters most in it. */
  tab: Tab | null;
  /** What single views keep in the address, such as a search or a sort. */
  params: Record<string, string>;
}

const NO_FILTER: WorkFilter = { node: null, only: null, from: null, range: null };

export const NOTHING_SELECTED: Pick<View, keyof WorkFilter | "work" | "tab"> = {
  ...NO_FILTER,
  work: [null, null],
  tab: null,
};

const OWN_KEYS = new Set("run page view at node only from range left right tab".split(" "));

export function parseView(hash: string): View {
  const query = new URLSearchParams(hash.replace(/^#/, ""));
  const only = query.get("only");
  const [start = NaN, end = NaN] = query.get("range")?.split("_").map(Number) ?? [];
  const moment = (key: string): string | null => /^([a-z]+\.)?\d+$/.exec(query.get(key) ?? "")?.[0] ?? null;
  return {
    runs: [...new Set(query.getAll("run"))].filter(Boolean).slice(0, 2),
    page: query.get("page"),
    view: query.get("view"),
    at: moment("at"),
    node: query.get("node"),
    only: only === "retried" || only === "failed" ? only : null,
    from: moment("from"),
    range: start <= end ? [start, end] : null,
    work: [query.get("left"), query.get("right")],
    tab: TABS.find((tab) => tab === query.get("tab")) ?? null,
    params: Object.fromEntries([...query].filter(([key]) => !OWN_KEYS.has(key))),
  };
}

export function formatView({ runs, work: [left, right], range, params, ...rest }: View): string {
  const query = new URLSearchParams(runs.map((id) => ["run", id]));
  const parts = { ...rest, range: range?.join("_") ?? null, left, right, ...params };
  for (const [key, value] of Object.entries(parts)) if (value !== null) query.set(key, value);
  return `#${query}`;
}
