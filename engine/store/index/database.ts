import { DatabaseSync, type StatementSyncInstance } from "@photostructure/sqlite";

export type Parameter = string | number | null;

const SCHEMA = `
  PRAGMA temp_store = FILE;
  PRAGMA journal_mode = OFF;
  PRAGMA cache_size = -32000;

  CREATE TABLE rows (
    seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, name TEXT NOT NULL, key TEXT NOT NULL, json TEXT NOT NULL,
    UNIQUE (run, name, key)
  );
  CREATE INDEX rows_in_order ON rows (run, name, seq);

  CREATE TABLE work (seq INTEGER PRIMARY KEY, json TEXT NOT NULL);
`;

/**
 * One host's cache. A database with no name is a private file in the system's temporary folder, which
 * SQLite removes itself: two hosts never meet in it, and not even a killed host leaves it behind.
 */
export class Database {
  private readonly sqlite = new DatabaseSync("");
  private readonly statements = new Map<string, StatementSyncInstance>();

  /** Set once SQLite has failed, as with a full or faulty disk. Nothing in it can be relied on after that. */
  broken = false;

  constructor() {
    this.sqlite.exec(SCHEMA);
  }

  run(sql: string, ...parameters: Parameter[]): void {
    this.watch(() => this.statement(sql).run(...parameters));
  }

  select<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.watch(() => this.statement(sql).all(...parameters) as Row[]);
  }

  /** For a query whose one column is `json`. */
  selectJson<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.select<{ json: string }>(sql, ...parameters).map(({ json }) => JSON.parse(json) as Row);
  }

  /** For speed alone. Nothing is rolled back, since a run whose writing failed is indexed afresh. */
  batch(write: () => void): void {
    this.sqlite.exec("BEGIN");
    try {
      write();
    } finally {
      this.watch(() => this.sqlite.exec("COMMIT"));
    }
  }

  close(): void {
    this.sqlite.close();
  }

  private watch<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      if (!/malformed|disk|no such table|not a database|unable to open/i.test((error as Error).message))
        throw error;
      this.broken = true;
      throw new Error(
        `The index failed (${(error as Error).message}) and is being built again. If this goes on, set SQLITE_TMPDIR to a local folder with room.`,
        { cause: error },
      );
    }
  }

  private statement(sql: string): StatementSyncInstance {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
