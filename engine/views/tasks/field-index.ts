// The fields of many tasks in memory. They are read only for a question about values, so the plain table never pays.
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Database } from "../../store/index/database.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { countedOf } from "../../store/index/tallies.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import { cellsOf } from "./cells.ts";
import type { FieldCell } from "./protocol.ts";

const ROWS_PER_READ = 200;
/** The longest that reading keeps other questions waiting. */
const SLICE_MS = 20;
const MAX_RUNS = 4;
const KEPT_MS = 10 * 60_000;
/** A longer text, such as a program's output, is only previewed. */
const MAX_TEXT = 1000;

export interface FieldRow extends Pick<WorkRow, "uid" | "name" | "cycle" | "superseded"> {
  /** In the index. */
  id: number;
  /** Null until it has run to an end. */
  seconds: number | null;
  /** Each path's place in `cells`. Rows with the same fields share it. */
  paths: Map<string, number>;
  cells: FieldCell[];
}

interface Held {
  /** A version of a row never changes, so its id serves every moment of the run. */
  rows: Map<number, FieldRow>;
  layouts: Map<string, FieldRow["paths"]>;
}

const held = new LRUCache<Database, Held>({
  max: MAX_RUNS,
  ttl: KEPT_MS,
  updateAgeOnGet: true,
  ttlAutopurge: true,
});

export function cellAt({ paths, cells }: FieldRow, path: string): FieldCell | undefined {
  const place = paths.get(path);
  return place === undefined ? undefined : cells[place];
}

export function pathsOf(rows: FieldRow[]): string[] {
  const layouts = new Set(rows.map(({ paths }) => paths));
  return [...new Set([...layouts].flatMap((paths) => [...paths.keys()]))];
}

export async function fieldRows(data: IndexedRun, ids: number[]): Promise<FieldRow[]> {
  const { database } = data.tables;
  const known: Held = held.get(database) ?? { rows: new Map(), layouts: new Map() };
  held.set(database, known);
  const unsettled = new Map<number, FieldRow>();
  let deadline = performance.now() + SLICE_MS;
  for (let from = 0; from < ids.length; from += ROWS_PER_READ) {
    // Asked for each part, since another question may have read it during the last rest.
    const wanted = ids.slice(from, from + ROWS_PER_READ).filter((id) => !known.rows.has(id));
    for (const [index, work] of data.tables.workByIds(wanted).entries()) {
      const { byPath, settled } = cellsOf(data, work);
      const id = wanted[index] as number;
      (settled ? known.rows : unsettled).set(id, fieldRow(id, work, byPath, known));
      if (performance.now() < deadline) continue;
      await sleep(0);
      deadline = performance.now() + SLICE_MS;
    }
  }
  return ids.map((id) => (known.rows.get(id) ?? unsettled.get(id)) as FieldRow);
}

function fieldRow(id: number, work: WorkRow, byPath: Map<string, FieldCell>, { layouts }: Held): FieldRow {
  const { uid, name, cycle, superseded, finished, history } = work;
  const listed = [...byPath.keys()];
  const key = listed.join("\n");
  const paths = layouts.get(key) ?? new Map(listed.map((path, place) => [path, place]));
  layouts.set(key, paths);
  const seconds = finished === null || history.length === 0 ? null : countedOf(work).ran / 1000;
  const cells = Array.from(byPath.values(), (cell) =>
    // Copied, since a slice would keep all of its text in memory.
    typeof cell === "string" && cell.length > MAX_TEXT
      ? { preview: structuredClone(cell.slice(0, MAX_TEXT)) }
      : cell,
  );
  return { id, uid, name, cycle, superseded, seconds, paths, cells };
}
