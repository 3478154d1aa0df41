import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { Database, IndexFailed } from "../index/database.ts";
import { boundaryAt, RunIndexer } from "../index/indexer.ts";
import { Snapshot } from "../index/snapshot.ts";
import type { RunSource } from "../projection/follower.ts";
import { isUnderWay, RUN_KEY, type RunRow } from "../projection/rows.ts";
import { discardIndex, makeIndexFolder, runIndexFolder } from "../runs/index-folder.ts";
import { runSource } from "../runs/run-record.ts";
import { runDir } from "../runs/workspace.ts";
import { discardOtherVersions, INDEX_VERSION } from "./index-version.ts";
import type { IndexState } from "./indexer-calls.ts";
import {
  isReplaced,
  isUntouched,
  journalState,
  markOf,
  refuseLinks,
  type JournalMark,
  type JournalState,
} from "./journal-state.ts";

/** A disk that stays full must not keep the indexer reading. */
const RETRY_MS = 10_000;
/** With these a power cut can lose the latest rows, and cannot damage the rest. */
const SETTINGS = `
  PRAGMA busy_timeout = 50; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 0;
`;

/** Keeps one run's database level with its journal. Another host may be doing the same, a transaction at a time. */
export class RunIndex {
  /** Replaced when it changes. */
  state: IndexState;
  /** Whether there is more to do right now. */
  behind = true;
  private readonly dir: string;
  private readonly source: RunSource;
  private connection: { database: Database; inode: number } | undefined;
  private indexer: RunIndexer | undefined;
  private journal: JournalState | undefined;
  private run: RunRow | undefined;
  /** The database has failed, and has not been built to the journal's end since. */
  private rebuilding = false;
  private retryAt = -Infinity;

  constructor(
    private readonly workspace: string,
    id: string,
  ) {
    this.dir = runDir(workspace, id);
    this.source = runSource(this.dir);
    const file = path.join(runIndexFolder(workspace, id), INDEX_VERSION, "rows.sqlite");
    this.state = { file, generation: undefined, position: 0, progress: 0, problem: null };
  }

  get live(): boolean {
    return this.state.problem === null && this.run !== undefined && isUnderWay(this.run);
  }

  /** Indexes until the deadline, and at least one chunk. It never throws: see the state's `problem`. */
  advance(deadline: number): void {
    if (performance.now() < this.retryAt) return;
    try {
      this.read(deadline);
      this.rebuilding &&= this.behind;
    } catch (error) {
      this.indexer = undefined;
      this.behind = isBusy(error);
      if (this.behind) return;
      if (error instanceof IndexFailed) return this.failed(error.message);
      this.update({ problem: (error as Error).message });
    }
  }

  /** False while another host is writing. */
  addBoundary(position: number): boolean {
    try {
      RunIndexer.addBoundary(this.source, this.connect(), position);
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      if (error instanceof IndexFailed) this.failed(error.message);
      throw error;
    }
  }

  /** The database is built again at once. If that fails too, the problem is shown until the next try. */
  failed(problem: string): void {
    this.discard();
    this.behind = !this.rebuilding;
    this.rebuilding = true;
    if (this.behind) return;
    this.retryAt = performance.now() + RETRY_MS;
    this.update({ problem });
  }

  close(): void {
    this.connection?.database.close();
    this.connection = undefined;
    this.indexer = undefined;
  }

  private get inode(): number | undefined {
    return fs.statSync(this.state.file, { throwIfNoEntry: false })?.ino;
  }

  private read(deadline: number): void {
    const journal = journalState(this.dir);
    const intact = this.connection !== undefined && this.inode === this.connection.inode;
    const settled = !this.behind && (!this.live || this.source.isOwned());
    if (intact && settled && isUntouched(this.journal, journal)) return;
    this.journal = journal;
    if (!intact) this.close();
    refuseLinks(this.dir);
    const mark = this.connect().note<JournalMark>("journal");
    this.look();
    if (mark && isReplaced(this.dir, mark, journal, this.run)) this.discard();
    const database = this.connect();
    // Before it is this host's turn to write, what another has written can be shown.
    this.show(journal, true);
    const complete = this.run && !isUnderWay(this.run) && Math.floor(this.state.position) === journal.size;
    const more = !complete && database.transaction(() => this.index(database, journal, deadline));
    this.show(journal, more);
    // Nothing more is expected, and the write-ahead log would stay as large as it has been.
    if (!complete && !more && !this.live) database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    if (!more && !this.run && !this.source.isOwned())
      throw new Error(`The journal in ${this.dir} has no whole line.`);
  }

  private index(database: Database, journal: JournalState, deadline: number): boolean {
    if (!this.indexer?.tables.current) this.indexer = new RunIndexer(this.source, database);
    const before = this.indexer.tables.position;
    const more = this.indexer.advanceUntil(deadline);
    const { position } = this.indexer.tables;
    if (position > before) database.setNote("journal", markOf(this.dir, journal, Math.floor(position)));
    return more;
  }

  private look(): number {
    const database = this.connect();
    const position = boundaryAt(database);
    this.run = new Snapshot(database, position, "").get("run", RUN_KEY);
    return position;
  }

  private show({ size }: JournalState, more: boolean): void {
    const position = this.look();
    const generation = this.connect().note<string>("generation");
    const reached = generation === this.state.generation ? this.state.progress : 0;
    const progress = Math.max(reached, more ? Math.min(0.99, position / size) : 1);
    this.behind = more;
    this.update({ generation, position, progress, problem: null });
  }

  private connect(): Database {
    if (this.connection) return this.connection.database;
    const folder = path.dirname(this.state.file);
    makeIndexFolder(this.workspace, folder);
    discardOtherVersions(path.dirname(folder));
    const database = new Database(new DatabaseSync(this.state.file));
    try {
      database.exec(SETTINGS);
      database.createTables(randomUUID());
    } catch (error) {
      database.close();
      throw error;
    }
    this.connection = { database, inode: this.inode ?? 0 };
    return database;
  }

  private discard(): void {
    // Another host may have put a sound one in its place already.
    const ours = !this.connection || this.inode === this.connection.inode;
    this.close();
    if (ours) discardIndex(path.dirname(this.state.file));
    this.run = undefined;
    this.update({ generation: undefined, position: 0, progress: 0, problem: null });
  }

  private update(change: Partial<IndexState>): void {
    const state = { ...this.state, ...change };
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.state = state;
  }
}

function isBusy(error: unknown): boolean {
  return (error as Error).message.includes("database is locked");
}
