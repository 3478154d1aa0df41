// The store of a workspace on a disk, as a host has it.
//
// A thread of its own reads the journals and writes the index, and this one only reads the index, at the boundary that
// it was last told of. The index outlives the host and can be shared with another. Whatever is wrong with it, it is
// discarded and built again.
import { Worker } from "node:worker_threads";
import { DatabaseSync } from "@photostructure/sqlite";
import { createBirpc, type BirpcReturn } from "birpc";
import { LRUCache } from "lru-cache";
import { KEEP_ERROR_NAMES } from "../../system/error-names.ts";
import { InputError } from "../../system/input-error.ts";
import { entryPath } from "../../system/installation.ts";
import { Database, IndexFailed } from "../index/database.ts";
import { indexedRun } from "../index/indexed-run.ts";
import { parseRunName } from "../index/moment.ts";
import { Snapshot } from "../index/snapshot.ts";
import type { Changes, IndexedRun, ListedRun, Store } from "../index/store.ts";
import { DiskFiles } from "../journal/disk-files.ts";
import { ValueReader } from "../journal/value-reader.ts";
import { runDir } from "../runs/workspace.ts";
import { backgroundSizes } from "./background-sizes.ts";
import type { IndexerCalls, IndexerEvents, IndexState } from "./indexer-calls.ts";

const MAX_OPEN_RUNS = 32;

interface OpenRun {
  state: IndexState;
  database: Database | undefined;
  /** The names of the moments that were asked for and had not come. Until they do, they follow the present. */
  awaited: Set<string>;
}

export class WorkspaceIndex implements Store {
  readonly files: DiskFiles;
  readonly sizeOf: (id: string) => number | null;
  private readonly listed = new Map<string, ListedRun>();
  private readonly opened = new LRUCache<string, OpenRun>({
    max: MAX_OPEN_RUNS,
    dispose: (run, id, reason) => {
      run.database?.close();
      if (reason === "evict") this.evicted(id);
    },
  });
  /** Those that the indexer has been asked to open, and not to release. */
  private readonly wanted = new Set<string>();
  private readonly indexer: BirpcReturn<IndexerCalls, IndexerEvents>;
  private readonly ready: Promise<void>;
  private readonly exited: Promise<unknown>;

  constructor(
    private readonly workspace: string,
    private readonly onChange: (changes: Changes) => void,
  ) {
    this.files = new DiskFiles(workspace);
    this.sizeOf = backgroundSizes(workspace);
    const thread = new Worker(entryPath("indexer"), { workerData: workspace, execArgv: [] });
    this.indexer = createBirpc<IndexerCalls, IndexerEvents>(
      { changed: (headlines, states) => this.changed(headlines, states) },
      {
        post: (message) => thread.postMessage(message),
        on: (listener) => thread.on("message", listener),
        eventNames: ["failed", "release", "close"],
        timeout: -1,
        ...KEEP_ERROR_NAMES,
      },
    );
    thread.on("error", (error) =>
      this.indexer.$close(new Error(`The indexer has stopped (${error.message}). Start Flowscope again.`)),
    );
    this.exited = new Promise((resolve) => thread.on("exit", resolve));
    this.ready = this.refresh().catch(() => {});
  }

  async list(): Promise<ReadonlyMap<string, ListedRun>> {
    await this.ready;
    return this.listed;
  }

  open(name: string): Promise<IndexedRun> {
    return this.runAs(name, false);
  }

  read(name: string): Promise<IndexedRun> {
    return this.runAs(name, true);
  }

  /** Looks at the workspace now, for a caller who has just changed it. */
  refresh(): Promise<void> {
    return this.indexer.refresh();
  }

  /** For a change to a run that is not in its journal. */
  announce(id: string): void {
    this.onChange({ list: true, runs: [id] });
  }

  /** The thread is never terminated, since that aborts the process if SQLite is writing. */
  async close(): Promise<void> {
    this.opened.clear();
    if (!this.indexer.$closed) void this.indexer.close();
    this.indexer.$close(new InputError("Flowscope is shutting down."));
    await this.exited;
  }

  private async runAs(name: string, whole: boolean): Promise<IndexedRun> {
    const { id } = parseRunName(name);
    const files = new DiskFiles(runDir(this.workspace, id));
    this.wanted.add(id);
    if (whole || !this.opened.get(id)?.state.position) await this.indexer.open(id, whole);
    const run = this.opened.get(id);
    if (!run) throw new InputError(`There is no run ${id} in this workspace.`);
    const { generation, position, progress, problem } = run.state;
    if (position === 0) throw new InputError(problem ?? `Run ${id} has not begun yet.`);
    const present = new Snapshot(run.database ?? this.connect(id, run), position, `${id} ${generation}`);
    const addBoundary = (at: number): Promise<void> => this.indexer.addBoundary(id, at);
    const data = await indexedRun(name, { present, files, progress, problem, addBoundary });
    if (name !== id && data.tables === present) run.awaited.add(name);
    return data;
  }

  private connect(id: string, run: OpenRun): Database {
    const { file, generation } = run.state;
    const failed = (error: IndexFailed): void => {
      // The next question waits for the new database.
      if (run.state.generation === generation) run.state = { ...run.state, position: 0 };
      void this.indexer.failed(id, generation, error.message);
    };
    let database: Database | undefined;
    try {
      database = new Database(new DatabaseSync(file, { readOnly: true, timeout: 1000 }), failed);
      if (database.note("generation") !== generation) throw new Error("it has been replaced");
    } catch (error) {
      database?.close();
      if (error instanceof IndexFailed) throw error;
      const failure = new IndexFailed(error as Error);
      failed(failure);
      throw failure;
    }
    run.database = database;
    return database;
  }

  private changed(...[headlines, states]: Parameters<IndexerEvents["changed"]>): void {
    const runs: string[] = [];
    for (const [id, headline] of headlines) {
      if (!headline || !this.listed.has(id)) runs.push(id);
      if (headline) {
        const files = new DiskFiles(runDir(this.workspace, id));
        this.listed.set(id, { ...headline, files, values: new ValueReader(files) });
      } else {
        this.listed.delete(id);
        this.opened.delete(id);
      }
    }
    for (const [id, state] of states) {
      const run = this.opened.peek(id);
      if (!run && this.wanted.has(id))
        this.opened.set(id, { state, database: undefined, awaited: new Set() });
      if (!run || JSON.stringify(run.state) === JSON.stringify(state)) continue;
      if (run.state.generation !== state.generation) {
        run.database?.close();
        run.database = undefined;
      }
      run.state = state;
      runs.push(id, ...run.awaited);
      run.awaited.clear();
    }
    if (headlines.length + runs.length > 0) this.onChange({ list: headlines.length > 0, runs });
  }

  private evicted(id: string): void {
    this.wanted.delete(id);
    void this.indexer.release(id);
    // A window that still shows it would hear of no change.
    if (this.listed.get(id)?.run?.finished === null)
      queueMicrotask(() => this.onChange({ list: false, runs: [id] }));
  }
}
