import type { Rows, TableName, Tables, WorkRow } from "../projection/rows.ts";
import type { WorkItem } from "../../views/timeline/item.ts";
import { Trace } from "../../views/timeline/trace.ts";
import type { Database } from "./database.ts";

/** Each run has this many of the work table's numbers. */
const MAX_WORK = 2 ** 30;

/** Writing a row is a third of the cost of indexing it, so only a large run's later rows go to the disk. */
const ROWS_IN_MEMORY = 100_000;

const PUT_ROW = `INSERT INTO rows (run, name, key, json) VALUES (?, ?, ?, ?)
  ON CONFLICT (run, name, key) DO UPDATE SET json = excluded.json`;

/** One run's rows in the index. Writes gather until `flush`, since a batch puts most rows several times. */
export class IndexedTables implements Tables {
  /** The same rows cut down and in memory, for every question that scans them all. */
  trace = new Trace();
  private readonly unwritten = new Map<TableName, Map<string, unknown>>();

  constructor(
    readonly database: Database,
    /** What the `run` column holds for these rows. */
    readonly number: number,
    private readonly rowsInMemory = ROWS_IN_MEMORY,
  ) {}

  get<T extends TableName>(table: T, key: string): Rows[T] | undefined {
    const row = this.unwritten.get(table)?.get(key) as Rows[T] | undefined;
    if (row) return row;
    if (table === "work") {
      const item = this.trace.work.get(key);
      return item && (this.rowOf(item) as Rows[T]);
    }
    const sql = "SELECT json FROM rows WHERE run = ? AND name = ? AND key = ?";
    return this.database.selectJson<Rows[T]>(sql, this.number, table, key)[0];
  }

  rowOf({ row }: WorkItem): WorkRow {
    if (typeof row !== "number") return row;
    return this.database.selectJson<WorkRow>(
      "SELECT json FROM work WHERE seq = ?",
      this.seqOf(row),
    )[0] as WorkRow;
  }

  put<T extends TableName>(table: T, key: string, row: Rows[T]): void {
    if (!this.unwritten.get(table)?.set(key, row)) this.unwritten.set(table, new Map([[key, row]]));
  }

  all<T extends TableName>(table: T): Rows[T][] {
    this.flush();
    if (table === "work") return Array.from(this.trace.work.values(), (item) => this.rowOf(item) as Rows[T]);
    const sql = "SELECT json FROM rows WHERE run = ? AND name = ? ORDER BY seq";
    return this.database.selectJson(sql, this.number, table);
  }

  unfinishedWork(): WorkRow[] {
    this.flush();
    const rows: WorkRow[] = [];
    for (const { row } of this.trace.work.values())
      if (typeof row !== "number" && row.finished === null) rows.push(row);
    return rows;
  }

  flush(): void {
    if (this.unwritten.size === 0) return;
    this.trace.take(this.unwritten);
    this.database.batch(() => {
      for (const [table, rows] of this.unwritten) {
        for (const [key, row] of rows) {
          if (table === "work") this.keepWork(row as WorkRow);
          else this.database.run(PUT_ROW, this.number, table, key, JSON.stringify(row));
        }
      }
    });
    this.unwritten.clear();
  }

  clear(): void {
    this.trace = new Trace();
    this.unwritten.clear();
    this.database.run("DELETE FROM rows WHERE run = ?", this.number);
    this.database.run("DELETE FROM work WHERE seq BETWEEN ? AND ?", this.seqOf(0), this.seqOf(MAX_WORK - 1));
  }

  /** Work that goes on will soon be asked for again, so a row is written only when it has ended. */
  private keepWork(row: WorkRow): void {
    const item = this.trace.work.get(row.uid) as WorkItem;
    const held = row.finished === null || item.position < this.rowsInMemory;
    item.row = held ? row : item.position;
    if (!held)
      this.database.run("REPLACE INTO work VALUES (?, ?)", this.seqOf(item.position), JSON.stringify(row));
  }

  private seqOf(position: number): number {
    return this.number * MAX_WORK + position;
  }
}

/** The list that shows a piece of work: its backend's, or for an action its service's. */
export type Lane = { backend: string } | { service: string };
