import type { Rows, TableName, Tables, WorkRow } from "../projection/rows.ts";
import { FOREVER, type Database } from "./database.ts";
import { packWork, unpackWork } from "./packed-work.ts";
import { Snapshot } from "./snapshot.ts";
import { countedOf, recount, type Counted, type Tallies, type TallyOf } from "./tallies.ts";

interface Version {
  id: number;
  seq: number;
  until: number;
}

/** The latest version of some work, as it was read or written. */
interface KnownWork extends Version {
  row: WorkRow;
  counted: Counted;
}

const ADD_WORK = `INSERT INTO work VALUES (${Array(19).fill("?").join()})`;
const ADD_ROW = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)";

/** The tables that the projection writes to. Changes gather until `flush` makes them the versions of a new boundary. */
export class RowWriter implements Tables {
  /** Where the work that is new since the last boundary was submitted. */
  readonly submissions = new Map<string, number>();
  private snapshot: Snapshot;
  private readonly unwritten = new Map<string, Map<string, unknown>>();
  /** Work that goes on, which will soon be asked for again, and all that was asked for since the last boundary. */
  private readonly known = new Map<string, KnownWork>();
  private readonly fetched = new Set<string>();
  private lastId: number;

  /** It goes on from the boundary at `position`. `next` is the one after, when this is to add one between them. */
  constructor(
    private readonly database: Database,
    position: number,
    private readonly next = FOREVER,
  ) {
    this.snapshot = new Snapshot(database, position, "");
    this.lastId = lastIdIn(database);
  }

  get position(): number {
    return this.snapshot.position;
  }

  /** False once another writer has added a row, and may have changed those that this one remembers. */
  get current(): boolean {
    return this.lastId === lastIdIn(this.database);
  }

  get<T extends TableName>(table: T, key: string): Rows[T] | undefined {
    const row =
      this.unwritten.get(table)?.get(key) ??
      (table === "work" ? this.work(key)?.row : this.snapshot.row(table, key));
    return row as Rows[T] | undefined;
  }

  put<T extends TableName>(table: T, key: string, row: Rows[T]): void {
    this.changesTo(table).set(key, row);
  }

  all<T extends TableName>(table: T): Rows[T][] {
    if (table === "work") return this.withUnwritten(this.snapshot.work()) as Rows[T][];
    const [sql, ...values] = this.snapshot.where(["name = ?", table]);
    const found = this.database.select<{ key: string; json: string }>(
      `SELECT key, json FROM rows WHERE ${sql} ORDER BY seq`,
      ...values,
    );
    const written = found.map(({ key, json }) => [key, this.database.parse(json)] as const);
    return [...new Map([...written, ...this.changesTo(table)]).values()] as Rows[T][];
  }

  unfinishedWork(): WorkRow[] {
    return this.withUnwritten(this.snapshot.work(["finished IS NULL"])).filter(
      ({ finished }) => finished === null,
    );
  }

  /** `step` is the one whose first record ends here. */
  flush(position: number, step: number | null = null): void {
    const work = this.changesTo("work") as Map<string, WorkRow>;
    for (const row of work.values()) this.writeWork(row, position);
    for (const [table, rows] of this.unwritten)
      if (table !== "work") for (const [key, row] of rows) this.writeRow(table, key, row, position);
    for (const uid of [...work.keys(), ...this.fetched])
      if (this.known.get(uid)?.row.finished !== null) this.known.delete(uid);
    for (const gathered of [this.unwritten, this.fetched, this.submissions]) gathered.clear();
    // No row of a later boundary has a lower id than this, unless this one comes between two others.
    const lastId = this.next === FOREVER ? this.lastId : 0;
    this.database.run("INSERT INTO boundaries VALUES (?, ?, ?)", position, step, lastId);
    this.snapshot = new Snapshot(this.database, position, "");
  }

  private changesTo(table: string): Map<string, unknown> {
    const known = this.unwritten.get(table);
    if (known) return known;
    const changes = new Map<string, unknown>();
    this.unwritten.set(table, changes);
    return changes;
  }

  private withUnwritten(written: WorkRow[]): WorkRow[] {
    const rows = new Map<string, unknown>([
      ...written.map((row) => [row.uid, row] as const),
      ...this.changesTo("work"),
    ]);
    return [...rows.values()] as WorkRow[];
  }

  private work(uid: string): KnownWork | undefined {
    if (this.known.has(uid) || this.fetched.has(uid)) return this.known.get(uid);
    this.fetched.add(uid);
    const sql =
      "SELECT id, seq, until, json FROM work JOIN work_json USING (id) WHERE uid = ?1 AND since <= ?2 AND until > ?2";
    const [found] = this.database.select<Version & { json: string }>(sql, uid, this.position);
    if (!found) return undefined;
    const row = unpackWork(this.database.parse(found.json));
    this.known.set(uid, { id: found.id, seq: found.seq, until: found.until, row, counted: countedOf(row) });
    return this.known.get(uid);
  }

  private writeWork(row: WorkRow, since: number): void {
    const { database, next } = this;
    const { uid, kind, backend, state, node, step, cycle, submitted, finished, key } = row;
    const earlier = this.work(uid);
    const counted = countedOf(row);
    recount(earlier?.counted, counted, this.tallyOf, (other) => this.get("work", other)?.name);
    if (earlier) database.run("UPDATE work SET until = ? WHERE id = ?", since, earlier.id);
    const id = ++this.lastId;
    const seq = earlier?.seq ?? this.submissions.get(uid) ?? this.position;
    const spanOwner = row.span === null ? null : (row.owner ?? "");
    // Work that has changed by this boundary has a version at the next too.
    // oxfmt-ignore
    database.run(
      ADD_WORK, id, uid, seq, since, next, counted.lane, kind, backend, state, node, step, cycle, submitted, finished,
      row.history.length, counted.ran, key, spanOwner, wordsOf(row),
    );
    database.run("INSERT INTO work_json VALUES (?, ?)", id, JSON.stringify(packWork(row)));
    this.known.set(uid, { id, seq, until: next, row, counted });
  }

  private writeRow(table: string, key: string, row: unknown, since: number): void {
    const { database, next } = this;
    const sql =
      "SELECT id, seq, since, until FROM rows WHERE name = ? AND key = ? AND since <= ? ORDER BY since DESC LIMIT 2";
    const versions = database.select<Version & { since: number }>(sql, table, key, next);
    const earlier = versions.find((version) => version.since < since && version.until > since);
    if (earlier) database.run("UPDATE rows SET until = ? WHERE id = ?", since, earlier.id);
    // A tally that has changed by this boundary may be as it was by the next.
    if (earlier && earlier.until > next)
      database.run(
        "INSERT INTO rows SELECT ?, name, key, seq, ?, ?, json FROM rows WHERE id = ?",
        ++this.lastId,
        next,
        earlier.until,
        earlier.id,
      );
    const id = ++this.lastId;
    database.run(ADD_ROW, id, table, key, versions[0]?.seq ?? id, since, next, JSON.stringify(row));
  }

  private readonly tallyOf: TallyOf = (table, key, empty) => {
    const changes = this.changesTo(table);
    if (!changes.has(key)) changes.set(key, this.snapshot.row(table, key) ?? empty);
    return changes.get(key) as Tallies[typeof table];
  };
}

/** Both tables count their ids together. */
function lastIdIn(database: Database): number {
  const sql =
    "SELECT max(ifnull((SELECT max(id) FROM rows), 0), ifnull((SELECT max(id) FROM work), 0)) AS json";
  return database.selectJson<number>(sql)[0] ?? 0;
}

/** What a search looks in, in lower case: the name, and then a line for each error. */
function wordsOf({ name, error, history }: WorkRow): string {
  const lines = new Set<string>();
  for (const thrown of [error, ...history.map((attempt) => attempt.error)])
    for (let link = thrown; link; link = link.cause) lines.add(`${link.name}: ${link.message}`);
  return `${name}\n${[...lines].join("\n")}`.toLowerCase();
}
