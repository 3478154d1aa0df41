import { setTimeout as sleep } from "node:timers/promises";
import { Database, type Sqlite } from "../../store/index/database.ts";
import { indexedRun } from "../../store/index/indexed-run.ts";
import { RunIndexer } from "../../store/index/indexer.ts";
import { parseRunName } from "../../store/index/moment.ts";
import { Snapshot } from "../../store/index/snapshot.ts";
import type { Changes, IndexedRun, ListedRun, Reading, Store } from "../../store/index/store.ts";
import { JOURNAL_FILE } from "../../store/journal/journal-reader.ts";
import { RunFollower, type RunSource } from "../../store/projection/follower.ts";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { HEADLINES, RUN_KEY } from "../../store/projection/rows.ts";
import { InputError } from "../../system/input-error.ts";
import type { ArchiveFiles } from "./archive-files.ts";

/** The page hears of progress, and has its questions answered, this often. */
const SLICE_MS = 250;

interface OpenRun extends Reading {
  database: Database;
  position: number;
  /** The names that it has been asked for by. */
  names: Set<string>;
}

/** The store of an exported page: the runs of one archive, indexed in memory. No process writes to them. */
export class ArchiveStore implements Store {
  private readonly listed: Map<string, ListedRun>;
  private readonly opened = new Map<string, { run: OpenRun; indexed: Promise<void> }>();

  constructor(
    readonly files: ArchiveFiles,
    ids: string[],
    private readonly newSqlite: () => Sqlite,
    private readonly onChange: (changes: Changes) => void,
  ) {
    this.listed = new Map(ids.map((id) => [id, this.listing(id)]));
  }

  list(): Promise<ReadonlyMap<string, ListedRun>> {
    return Promise.resolve(this.listed);
  }

  async open(name: string): Promise<IndexedRun> {
    const { id } = parseRunName(name);
    const { database, position, progress, problem, names } = this.opening(id).run;
    const source = this.sourceOf(id);
    names.add(name);
    return indexedRun(name, {
      present: new Snapshot(database, position, id),
      files: source.files,
      progress,
      problem,
      addBoundary: (at) => RunIndexer.addBoundary(source, database, at),
    });
  }

  async read(name: string): Promise<IndexedRun> {
    await this.opening(parseRunName(name).id).indexed;
    return this.open(name);
  }

  private sourceOf(id: string): RunSource {
    return { files: this.files.folder(`.flowscope/runs/${id}`), isOwned: () => false };
  }

  private listing(id: string): ListedRun {
    const source = this.sourceOf(id);
    const follower = new RunFollower(source, new MemoryTables(), { types: HEADLINES });
    const listed = { files: source.files, values: follower.values, progress: 1, edition: 0 };
    try {
      return { ...listed, run: follower.refresh().tables.get("run", RUN_KEY), problem: null };
    } catch (error) {
      return { ...listed, run: undefined, problem: (error as Error).message };
    }
  }

  private opening(id: string): { run: OpenRun; indexed: Promise<void> } {
    if (!this.listed.has(id)) throw new InputError(`There is no run ${id} in this workspace.`);
    const known = this.opened.get(id);
    if (known) return known;
    const database = new Database(this.newSqlite()).createTables(id);
    const run: OpenRun = { database, position: 0, progress: 0, problem: null, names: new Set() };
    const opened = { run, indexed: this.index(this.sourceOf(id), run) };
    this.opened.set(id, opened);
    return opened;
  }

  private async index(source: RunSource, run: OpenRun): Promise<void> {
    const { database } = run;
    while (run.progress < 1 && run.problem === null) {
      if (run.position > 0) await sleep(0);
      try {
        const indexer = new RunIndexer(source, database);
        const more = database.transaction(() => indexer.advanceUntil(performance.now() + SLICE_MS));
        run.position = indexer.tables.position;
        run.progress = more ? Math.min(0.99, run.position / (source.files.size(JOURNAL_FILE) ?? 1)) : 1;
      } catch (error) {
        run.problem = (error as Error).message;
      }
      this.onChange({ list: false, runs: [...run.names] });
    }
  }
}
