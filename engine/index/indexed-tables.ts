import type { Rows, TableName, Tables, WorkRow } from "../journal/rows.ts";
import { Trace } from "../trace/trace.ts";
import type { Database } from "./database.ts";

const MOST_UNDER_WAY = 50_000;

const PUT_ROW = `INSERT INTO rows (run, name, key, json) VALUES (?, ?, ?, ?)
  ON CONFLICT (run, name, key) DO UPDATE SET json = excluded.json`;

const WORK_COLUMNS =
  "key owner lane node kind state attempts name backend cycle step submitted finished ran span needs words json".split(
    " ",
  );

/** The key never changes, and naming it in the update would rewrite its index. */
const PUT_WORK = `INSERT INTO work (run, uid, ${WORK_COLUMNS.join()}) VALUES (?, ?${", ?".repeat(WORK_COLUMNS.length)})
  ON CONFLICT (run, uid) DO UPDATE SET ${WORK_COLUMNS.slice(1)
    .map((name) => `${name} = excluded.${name}`)
    .join()}`;

/** One run's rows in the index. Writes gather until `flush`, since a batch puts most rows several times. */
export class IndexedTables implements Tables {
  /** The same rows as a tree and as bars, for the views that scan them all. */
  trace = new Trace();
  private readonly unwritten = new Map<TableName, Map<string, unknown>>();
  /** Work that will soon be asked for again, to be started or ended. */
  private readonly underWay = new Map<string, WorkRow>();
  /** The last uid of each kind. Every submission asks whether its uid is known, and a later one cannot be. */
  private readonly lastUids = new Map<string, string>();

  constructor(
    readonly database: Database,
    /** What the `run` column holds for these rows. */
    readonly number: number,
  ) {}

  get<T extends TableName>(table: T, key: string): Rows[T] | undefined {
    const row = this.unwritten.get(table)?.get(key) as Rows[T] | undefined;
    if (row) return row;
    if (table === "work" && this.underWay.has(key)) return this.underWay.get(key) as Rows[T];
    if (table === "work" && this.isNew(key)) return undefined;
    const where = table === "work" ? "uid = ?" : "key = ?";
    return this.database.selectJson<Rows[T]>(
      `SELECT json ${source(table)} AND ${where}`,
      this.number,
      key,
    )[0];
  }

  put<T extends TableName>(table: T, key: string, row: Rows[T]): void {
    if (!this.unwritten.get(table)?.set(key, row)) this.unwritten.set(table, new Map([[key, row]]));
  }

  all<T extends TableName>(table: T): Rows[T][] {
    this.flush();
    return this.database.selectJson(`SELECT json ${source(table)} ORDER BY seq`, this.number);
  }

  unfinishedWork(): WorkRow[] {
    this.flush();
    return this.database.selectJson(
      `SELECT json ${source("work")} AND finished IS NULL ORDER BY seq`,
      this.number,
    );
  }

  flush(): void {
    if (this.unwritten.size === 0) return;
    this.database.batch(() => {
      for (const [table, rows] of this.unwritten) {
        for (const [key, row] of rows) {
          if (table === "work") this.writeWork(row as WorkRow);
          else this.database.run(PUT_ROW, this.number, table, key, JSON.stringify(row));
        }
      }
    });
    this.trace.take(this.unwritten);
    this.unwritten.clear();
  }

  clear(): void {
    this.trace = new Trace();
    this.underWay.clear();
    this.lastUids.clear();
    this.unwritten.clear();
    this.database.run("DELETE FROM rows WHERE run = ?", this.number);
    this.database.run("DELETE FROM work WHERE run = ?", this.number);
  }

  private isNew(uid: string): boolean {
    const last = this.lastUids.get(uid.charAt(0)) ?? "";
    return uid.length === last.length ? uid > last : uid.length > last.length;
  }

  private writeWork(row: WorkRow): void {
    if (this.isNew(row.uid)) this.lastUids.set(row.uid.charAt(0), row.uid);
    this.underWay.delete(row.uid);
    if (row.finished === null && this.underWay.size < MOST_UNDER_WAY) this.underWay.set(row.uid, row);
    const { uid, key, owner, node, kind, state, history, name, backend, cycle, step, submitted, finished } =
      row;
    const ran = history.reduce(
      (sum, attempt) => sum + (attempt.finished ?? attempt.started) - attempt.started,
      0,
    );
    const needs = row.dependencies.length > 0 ? JSON.stringify(row.dependencies) : null;
    const columns = [key, owner, laneOf(row), node, kind, state, history.length, name, backend, cycle, step];
    const times = [submitted, finished, history.length > 0 ? ran : null];
    this.database.run(
      PUT_WORK,
      this.number,
      uid,
      ...columns,
      ...times,
      row.span,
      needs,
      wordsOf(row),
      JSON.stringify(row),
    );
  }
}

/** The list that shows a piece of work: its backend's, or for an action its service's. */
export type Lane = { backend: string } | { service: string };

export function laneName(lane: Lane): string {
  return "backend" in lane ? `backend ${lane.backend}` : `service ${lane.service}`;
}

function laneOf({ kind, backend, service }: WorkRow): string | null {
  if (kind === "action") return service === null ? null : laneName({ service });
  return (kind === "task" || kind === "service") && backend !== null ? laneName({ backend }) : null;
}

/** What a search looks through. Lowered here, since SQLite knows the case of ASCII letters only. */
function wordsOf({ uid, name, error, history }: WorkRow): string {
  const words = new Set([uid, name]);
  for (const thrown of [error, ...history.map((attempt) => attempt.error)]) {
    for (let link = thrown; link; link = link.cause) words.add(`${link.name}: ${link.message}`);
  }
  return [...words].join("\n").toLowerCase();
}

function source(table: TableName): string {
  return table === "work" ? "FROM work WHERE run = ?" : `FROM rows WHERE run = ? AND name = '${table}'`;
}
