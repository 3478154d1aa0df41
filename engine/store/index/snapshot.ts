import type { Rows, TableName, WorkRow } from "../projection/rows.ts";
import type { Database, Parameter } from "./database.ts";
import { unpackWork, type PackedWork } from "./packed-work.ts";

/** A piece of SQL, and the values for its question marks. Users' text goes only into the values. */
export type Condition = [sql: string, ...values: Parameter[]];

/** A run's rows as they were at one boundary. */
export class Snapshot {
  constructor(
    readonly database: Database,
    readonly position: number,
    /** The same for two snapshots only if one's rows follow from the other's. A moment has one of its own. */
    readonly series: string,
  ) {}

  /** Equal for two snapshots only if their rows are. */
  get version(): string {
    return `${this.series} ${this.position}`;
  }

  get<T extends TableName>(table: T, key: string): Rows[T] | undefined {
    if (table !== "work") return this.row(table, key);
    return this.work(["uid = ?", key])[0] as Rows[T] | undefined;
  }

  all<T extends TableName>(table: T): Rows[T][] {
    return table === "work" ? (this.work() as Rows[T][]) : this.rows(table);
  }

  /** Also of a table that only the index has. */
  row<Row>(table: string, key: string): Row | undefined {
    const sql =
      "SELECT json, until FROM rows WHERE name = ? AND key = ? AND since <= ? ORDER BY since DESC LIMIT 1";
    const [found] = this.database.select<{ json: string; until: number }>(sql, table, key, this.position);
    return found && found.until > this.position ? this.database.parse(found.json) : undefined;
  }

  rows<Row>(table: string): Row[] {
    const [sql, ...values] = this.where(["name = ?", table]);
    return this.database.selectJson(`SELECT json FROM rows WHERE ${sql} ORDER BY seq`, ...values);
  }

  /** In the order of submission. */
  work(...conditions: Condition[]): WorkRow[] {
    return this.workByIds(this.workIds(conditions));
  }

  /** `order` is SQL, and never the user's text. */
  workIds(conditions: Condition[], order = "seq"): number[] {
    const [sql, ...values] = this.where(...conditions);
    const query = `SELECT json_group_array(id) AS json FROM (SELECT id FROM work WHERE ${sql} ORDER BY ${order})`;
    return this.database.selectJson<number[]>(query, ...values)[0] ?? [];
  }

  workByIds(ids: number[]): WorkRow[] {
    return this.byIds<PackedWork>("work_json", ids).map(unpackWork);
  }

  rowsByIds<Row>(ids: number[]): Row[] {
    return this.byIds("rows", ids);
  }

  private byIds<Row>(table: "rows" | "work_json", ids: number[]): Row[] {
    const sql = `SELECT found.json FROM json_each(?) AS asked CROSS JOIN ${table} AS found ON found.id = asked.value`;
    return ids.length === 0 ? [] : this.database.selectJson(sql, JSON.stringify(ids));
  }

  /** These conditions, and that a row holds at this position. */
  where(...conditions: Condition[]): Condition {
    const all: Condition[] = [["since <= ? AND until > ?", this.position, this.position], ...conditions];
    return [all.map(([sql]) => `(${sql})`).join(" AND "), ...all.flatMap(([, ...values]) => values)];
  }
}
