import type { WorkRow } from "../projection/rows.ts";
import type { WorkItem } from "../../views/timeline/item.ts";
import type { Trace } from "../../views/timeline/trace.ts";
import type { IndexedTables } from "./indexed-tables.ts";
import type { Page } from "./queries.ts";

const MAX_LISTS = 12;

const remembered = new WeakMap<Trace, { version: number; lists: Map<string, WorkItem[]> }>();

/**
 * The work that `keep` passes, in the order of submission unless it is arranged. Scrolling asks for page after
 * page of one list, so it is kept under its `question` until the run changes.
 */
export function listWork(
  { trace }: IndexedTables,
  question: unknown,
  keep: (item: WorkItem) => boolean,
  arrange = (items: WorkItem[]): WorkItem[] => items,
): readonly WorkItem[] {
  let known = remembered.get(trace);
  if (known?.version !== trace.version)
    remembered.set(trace, (known = { version: trace.version, lists: new Map() }));
  const { lists } = known;
  const key = JSON.stringify(question);
  let list = lists.get(key);
  if (!list) {
    list = [];
    for (const item of trace.work.values()) if (keep(item)) list.push(item);
    lists.set(key, (list = arrange(list)));
    for (const old of [...lists.keys()].slice(0, -MAX_LISTS)) lists.delete(old);
  }
  return list;
}

export function pageOfWork(
  tables: IndexedTables,
  list: readonly WorkItem[],
  offset: number,
  limit: number,
): Page<WorkRow> {
  const start = offset < 0 ? Math.max(0, list.length - limit) : offset;
  return {
    total: list.length,
    offset: start,
    rows: list.slice(start, start + limit).map((item) => tables.rowOf(item)),
  };
}
