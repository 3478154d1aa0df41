import type { Rows, TableName } from "../projection/rows.ts";
import type { Snapshot } from "./snapshot.ts";

const IDS_PER_SCAN = 20_000;
const ROWS_PER_PAGE = 500;

/**
 * The rows of a table that a snapshot has, and the boundary `since` had not, in the table's order. They come in pages,
 * some of them empty, so that the caller can let other work go on between them.
 */
export function* changedRows<T extends TableName>(
  snapshot: Snapshot,
  table: T,
  since: number,
): Generator<Rows[T][]> {
  const { database } = snapshot;
  const source = table === "work" ? "work" : "rows";
  const [first = 0] = database.selectJson<number>(
    "SELECT lastId AS json FROM boundaries WHERE position = ?",
    since,
  );
  const [last = 0] = database.selectJson<number>(`SELECT ifnull(max(id), 0) AS json FROM ${source}`);
  const found: [seq: number, id: number][][] = [];
  for (let from = first; from < last; from += IDS_PER_SCAN) {
    const [sql, ...values] = snapshot.where(
      ["id > ? AND id <= ? AND since > ?", from, from + IDS_PER_SCAN, since],
      table === "work" ? ["1"] : ["name = ?", table],
    );
    const query = `SELECT json_group_array(json_array(seq, id)) AS json FROM ${source} NOT INDEXED WHERE ${sql}`;
    found.push(...database.selectJson<[number, number][]>(query, ...values));
    yield [];
  }
  const ordered = found.flat().sort(([a], [b]) => a - b);
  for (let from = 0; from < ordered.length; from += ROWS_PER_PAGE) {
    const ids = ordered.slice(from, from + ROWS_PER_PAGE).map(([, id]) => id);
    yield table === "work" ? (snapshot.workByIds(ids) as Rows[T][]) : snapshot.rowsByIds(ids);
  }
}
