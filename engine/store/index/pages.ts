import { LRUCache } from "lru-cache";
import type { WorkRow } from "../projection/rows.ts";
import type { Condition, Snapshot } from "./snapshot.ts";

/** A negative offset asks for the last rows, however many there are by then. */
export interface Page<Row> {
  total: number;
  offset: number;
  rows: Row[];
}

/** Scrolling asks for page after page of one list, so each is kept as ids until its run changes. */
const lists = new LRUCache<string, { version: string; ids: number[] }>({ max: 24 });

export function startOfPage(total: number, offset: number, limit: number): number {
  return offset < 0 ? Math.max(0, total - limit) : offset;
}

/** `order` is SQL, and never the user's text. */
export function listOfWork(tables: Snapshot, conditions: Condition[], order = "seq"): number[] {
  const key = JSON.stringify([tables.series, conditions, order]);
  const known = lists.get(key);
  const ids = known?.version === tables.version ? known.ids : tables.workIds(conditions, order);
  lists.set(key, { version: tables.version, ids });
  return ids;
}

export function pageOfWork(
  tables: Snapshot,
  conditions: Condition[],
  offset: number,
  limit: number,
): Page<WorkRow> {
  const ids = listOfWork(tables, conditions);
  const start = startOfPage(ids.length, offset, limit);
  return {
    total: ids.length,
    offset: start,
    rows: tables.workByIds(ids.slice(start, start + limit)),
  };
}

/** Of any table but that of work. */
export function pageOfRows<Row>(
  tables: Snapshot,
  conditions: Condition[],
  offset: number,
  limit: number,
): Page<Row> {
  const { database } = tables;
  const [sql, ...values] = tables.where(...conditions);
  const [total = 0] = database.selectJson<number>(
    `SELECT count(*) AS json FROM rows WHERE ${sql}`,
    ...values,
  );
  const start = startOfPage(total, offset, limit);
  if (limit === 0 || total === 0) return { total, offset: start, rows: [] };
  // Numbers alone are sorted and skipped, and never the rows before the page.
  const ids = database.selectJson<number>(
    `SELECT id AS json FROM rows WHERE ${sql} ORDER BY seq LIMIT ? OFFSET ?`,
    ...values,
    limit,
    start,
  );
  return { total, offset: start, rows: tables.rowsByIds(ids) };
}
