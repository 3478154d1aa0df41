import type { WorkKind, WorkState } from "../flow/events.ts";
import type { WorkRow } from "../journal/rows.ts";
import type { IndexedTables } from "./indexed-tables.ts";
import { filterConditions, page, type Condition, type Page, type WorkFilter } from "./queries.ts";

const ORDERS = {
  uid: "uid",
  name: "name COLLATE NOCASE",
  backend: "backend",
  state: "state",
  cycle: "cycle",
  node: "node",
  submitted: "submitted",
  waited: "finished - submitted - coalesce(ran, 0)",
  ran: "iif(finished IS NULL, NULL, ran)",
  attempts: "attempts",
};

export type TaskColumn = keyof typeof ORDERS;

/** A null part leaves nothing out. */
export interface TaskSearch extends WorkFilter {
  /** Every word must be in the uid, the name or an attempt's error, in either case. */
  text: string;
  kind: WorkKind | null;
  backend: string | null;
  state: WorkState | null;
  cycle: number | null;
  sort: TaskColumn | null;
  descending: boolean;
}

const MOST_WORDS = 20;

export function searchTasks(
  tables: IndexedTables,
  search: TaskSearch,
  offset: number,
  limit: number,
): Page<WorkRow> {
  const words = search.text.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MOST_WORDS);
  const conditions = [
    ...filterConditions(tables, search),
    ...(["kind", "backend", "state", "cycle"] as const)
      .filter((column) => search[column] !== null)
      .map((column): Condition => [`${column} = ?`, search[column]]),
    ...words.map((word): Condition => ["instr(words, ?)", word]),
  ];
  const column = search.sort !== null && Object.hasOwn(ORDERS, search.sort) ? ORDERS[search.sort] : "seq";
  const direction = search.descending ? "DESC" : "ASC";
  return page(tables, "work", conditions, offset, limit, `${column} ${direction} NULLS LAST, seq`);
}
