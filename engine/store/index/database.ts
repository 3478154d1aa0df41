export type Parameter = string | number | null;

/** What the index needs of SQLite. It is the API of `node:sqlite`. */
export interface Sqlite {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

export interface Statement {
  run(...values: Parameter[]): unknown;
  all(...values: Parameter[]): unknown[];
}

/** The `until` of a row that still holds. */
export const FOREVER = Number.MAX_SAFE_INTEGER;

/** A version of a row holds from `since` up to `until`, and all versions of one key have one `seq`, for their order. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);

  CREATE TABLE IF NOT EXISTS boundaries (position PRIMARY KEY, step INTEGER, lastId INTEGER) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS boundaries_by_step ON boundaries (step) WHERE step IS NOT NULL;

  CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, name TEXT, key TEXT, seq, since, until, json TEXT);
  CREATE INDEX IF NOT EXISTS rows_by_key ON rows (name, key, since);
  CREATE INDEX IF NOT EXISTS rows_by_time ON rows (name, until, since);
  CREATE INDEX IF NOT EXISTS logs_by_span ON rows (json ->> 'span') WHERE name = 'logs';

  -- Lists of work scan these columns, so the rows themselves are apart. Its seq is where it was first submitted.
  CREATE TABLE IF NOT EXISTS work (
    id INTEGER PRIMARY KEY, uid TEXT, seq, since, until, lane TEXT, kind TEXT, backend TEXT, state TEXT, node TEXT,
    step, cycle, submitted, finished, starts, ran, key TEXT, spanOwner TEXT, words TEXT
  );
  CREATE TABLE IF NOT EXISTS work_json (id INTEGER PRIMARY KEY, json TEXT);
  CREATE INDEX IF NOT EXISTS work_by_uid ON work (uid);
  CREATE INDEX IF NOT EXISTS work_by_lane ON work (lane, seq) WHERE lane IS NOT NULL;
  CREATE INDEX IF NOT EXISTS services ON work (seq) WHERE kind = 'service';
  CREATE INDEX IF NOT EXISTS work_in_spans ON work (spanOwner, submitted) WHERE spanOwner IS NOT NULL;
`;

const OF_THE_FILE =
  /malformed|disk|no such (table|column)|not a database|unable to open|readonly|in JSON|valid JSON|JSON input/i;

/** The index's file is damaged, gone or on a full disk. Nothing in it can be relied on. */
export class IndexFailed extends Error {
  override readonly name = "IndexFailed";

  constructor(cause: Error) {
    super(
      `The index failed (${cause.message}) and is being built again. If this goes on, set TMPDIR to a local folder with room.`,
      { cause },
    );
  }
}

/** One run's index. */
export class Database {
  private readonly statements = new Map<string, Statement>();

  constructor(
    private readonly sqlite: Sqlite,
    private readonly onFailure: (failure: IndexFailed) => void = () => {},
  ) {}

  /** Unless it has them. `generation` tells this database from any that is built in its place. */
  createTables(generation: string): this {
    if (this.select("SELECT 1 FROM sqlite_master LIMIT 1").length > 0) return this;
    this.transaction(() => {
      this.exec(SCHEMA);
      if (this.note("generation") === undefined) this.setNote("generation", generation);
    });
    return this;
  }

  exec(sql: string): void {
    this.watch(() => this.sqlite.exec(sql));
  }

  run(sql: string, ...parameters: Parameter[]): void {
    this.watch(() => this.statement(sql).run(...parameters));
  }

  select<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.watch(() => this.statement(sql).all(...parameters) as Row[]);
  }

  /** For a query whose one column is `json`. */
  selectJson<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.select<{ json: string }>(sql, ...parameters).map(({ json }) => this.parse<Row>(json));
  }

  parse<Row>(json: string): Row {
    return this.watch(() => JSON.parse(json) as Row);
  }

  note<Value>(name: string): Value | undefined {
    return this.selectJson<Value>("SELECT json FROM notes WHERE name = ?", name)[0];
  }

  setNote(name: string, value: unknown): void {
    this.run("REPLACE INTO notes VALUES (?, ?)", name, JSON.stringify(value));
  }

  /** No other host writes meanwhile. */
  transaction<T>(write: () => T): T {
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = write();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // After some failures SQLite has rolled back already, and the database is about to be replaced anyway.
      if (!(error instanceof IndexFailed)) this.exec("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    // The file stays open until its statements have been collected.
    this.statements.clear();
    this.sqlite.close();
  }

  private watch<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      if (!OF_THE_FILE.test((error as Error).message)) throw error;
      const failure = new IndexFailed(error as Error);
      this.onFailure(failure);
      throw failure;
    }
  }

  private statement(sql: string): Statement {
    const known = this.statements.get(sql);
    if (known) return known;
    const statement = this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
