import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../system/input-error.ts";
import { MemoryTables } from "../projection/memory-tables.ts";
import type { Tables } from "../projection/rows.ts";
import type { RunData } from "../projection/rows.ts";
import { runDir, runIds } from "../runs/workspace.ts";
import { Database } from "./database.ts";
import { Follower } from "./follower.ts";
import { IndexedTables } from "./indexed-tables.ts";
import { parseRunName } from "./moment.ts";

/** Journals are polled, because a write on another host raises no event on this one. */
const LIVE_POLL_MS = 30;
const SCAN_MS = 400;
/** With many runs or a slow file system, the rest between scans is this many times as long as one takes. */
const REST_PER_SCAN = 20;
const MAX_SCAN_MS = 2000;
const REBUILD_MS = 2000;
/** The longest that reading may keep the window's questions waiting, give or take a batch. */
const SLICE_MS = 25;
/** The list is first read while the window's code is served, which takes a turn for every 64 kB. */
const LIST_SLICE_MS = 5;

/** The records that the list of runs needs. */
const HEADLINES = "run|begin|finish|pause|continue|settings".split("|") as "run"[];
/** The scrubber leaves a trail of moments, and only the latest are kept. */
const MAX_MOMENTS = 8;
/** Spans in memory, over all opened runs. Two runs side by side and a moment of each are kept at any size. */
const MAX_HELD = 1_000_000;
const MIN_OPEN = 4;
const LEFT_MS = 5000;

export interface Changes {
  list: boolean;
  runs: string[];
}

export interface IndexedRun extends RunData {
  dir: string;
  tables: IndexedTables;
  progress: number;
  problem: string | null;
}

/** Keeps up with a workspace: the headlines of every run, and all of each run that someone has opened. */
export class WorkspaceIndex {
  private database = new Database();
  private readonly listed = new Map<string, Follower<MemoryTables>>();
  private readonly opened = new Map<string, Follower<IndexedTables>>();
  /** When each of those was last asked for. */
  private readonly asked = new Map<string, number>();
  private readonly changes = { list: false, runs: new Set<string>() };
  private numbers = 0;
  private closed = false;
  private nextScan = -Infinity;
  private rebuilt = -Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly workspace: string,
    private readonly onChange: (changes: Changes) => void,
  ) {
    this.refresh();
  }

  list(): ReadonlyMap<string, Follower<Tables>> {
    return this.listed;
  }

  /** The run as far as it has been read. The first call starts its indexing. `name` is as for `parseRunName`. */
  open(name: string): IndexedRun {
    const { dir, run, tables, values, progress, problem } = this.followerOf(name);
    if (!run) throw new InputError(problem ?? `Run ${name} has not begun yet.`);
    return { dir, run, tables, values, progress, problem };
  }

  /** The run with all that its journal holds by now. */
  async read(name: string): Promise<IndexedRun> {
    if (this.followerOf(name).advance()) this.changes.runs.add(name);
    while (this.followerOf(name).behind) await sleep(1);
    return this.open(name);
  }

  /** Looks at the workspace now, for a caller who has just changed it. */
  refresh(): void {
    this.nextScan = -Infinity;
    this.poll();
  }

  /** For a change to a run that is not in its journal. */
  announce(id: string): void {
    this.changes.list = true;
    this.changes.runs.add(id);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    this.database.close();
  }

  private followerOf(name: string): Follower<IndexedTables> {
    if (this.closed) throw new InputError("Flowscope is shutting down.");
    const { id, moment } = parseRunName(name);
    if (!this.listed.has(id)) this.refresh();
    if (!this.listed.has(id)) throw new InputError(`There is no run ${id} in this workspace.`);
    const known = this.opened.get(name);
    this.asked.set(name, performance.now());
    if (known) return known;

    const moments = [...this.opened.keys()].filter((other) => !this.listed.has(other));
    for (const old of moments.slice(0, -MAX_MOMENTS)) this.forget(old);
    const tables = new IndexedTables(this.database, ++this.numbers);
    const emptyTables = (): IndexedTables => {
      tables.clear();
      return tables;
    };
    const follower = new Follower(runDir(this.workspace, id), emptyTables, { until: moment });
    this.opened.set(name, follower);
    follower.advance();
    return follower;
  }

  private forget(name: string): void {
    try {
      this.opened.get(name)?.tables.clear();
    } catch {
      // The database is broken, and its rows go when it is replaced.
    }
    this.opened.delete(name);
    this.asked.delete(name);
  }

  /** Lets go of the runs that were left longest ago, while too much is held. Asking for one reads it again. */
  private makeRoom(): void {
    const sizeOf = (name: string): number => {
      const trace = this.opened.get(name)?.tables.trace;
      return trace ? trace.work.size + trace.spans.size : 0;
    };
    let held = [...this.opened.keys()].reduce((sum, name) => sum + sizeOf(name), 0);
    for (const [name, at] of [...this.asked].sort(([, a], [, b]) => a - b).slice(0, -MIN_OPEN)) {
      if (held <= MAX_HELD || performance.now() - at < LEFT_MS) return;
      held -= sizeOf(name);
      this.forget(name);
      // A window that still shows it would hear of no change.
      if (this.listed.get(name)?.live) this.changes.runs.add(name);
    }
  }

  private poll(): void {
    if (this.closed) return;
    const scanning = performance.now() >= this.nextScan;
    if (scanning) {
      if (this.database.broken) this.rebuild();
      const began = performance.now();
      this.scan();
      const rest = REST_PER_SCAN * (performance.now() - began);
      this.nextScan = began + Math.max(SCAN_MS, Math.min(rest, MAX_SCAN_MS));
      this.makeRoom();
    }
    const due = (follower: Follower<Tables>): boolean => scanning || follower.behind || follower.live;
    for (const [id, follower] of this.opened) {
      if (due(follower) && catchUp(follower, performance.now() + SLICE_MS)) this.changes.runs.add(id);
    }
    // The list shares one slice, however many runs it has.
    const deadline = performance.now() + LIST_SLICE_MS;
    let late = false;
    for (const follower of this.listed.values()) {
      if (!due(follower) || (late && follower.behind)) continue;
      const { behind } = follower;
      if (catchUp(follower, deadline)) this.changes.list = true;
      late ||= behind && performance.now() > deadline;
    }
    this.tell(scanning);
    const behind = [...this.opened.values(), ...this.listed.values()].some((follower) => follower.behind);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), behind ? 0 : LIVE_POLL_MS);
  }

  /** Each notice brings the window's questions, so what is being read for the first time waits for a scan. */
  private tell(scanning: boolean): void {
    const waits = (follower: Follower<Tables> | undefined): boolean =>
      !scanning && follower !== undefined && follower.behind && follower.progress < 1;
    const list = this.changes.list && ![...this.listed.values()].some(waits);
    const runs = [...this.changes.runs].filter((name) => !waits(this.opened.get(name)));
    if (list) this.changes.list = false;
    for (const name of runs) this.changes.runs.delete(name);
    if (list || runs.length > 0) this.onChange({ list, runs });
  }

  /** The windows hear that their runs have changed, and asking for them reads them again. */
  private rebuild(): void {
    // A disk that stays full must not keep the host reading.
    if (performance.now() - this.rebuilt < REBUILD_MS) return;
    this.rebuilt = performance.now();
    this.database.close();
    this.database = new Database();
    for (const name of this.opened.keys()) this.changes.runs.add(name);
    this.opened.clear();
    this.asked.clear();
  }

  private scan(): void {
    let ids: Set<string>;
    try {
      ids = new Set(runIds(this.workspace));
    } catch {
      // A network file system can be away for a while. What is known stays, and the next scan tries again.
      return;
    }
    for (const id of ids) {
      if (this.listed.has(id)) continue;
      this.listed.set(
        id,
        new Follower(runDir(this.workspace, id), () => new MemoryTables(), {
          only: HEADLINES,
          endsSuffice: true,
        }),
      );
      this.changes.list = true;
      this.changes.runs.add(id);
    }
    for (const id of this.listed.keys()) {
      if (ids.has(id)) continue;
      this.listed.delete(id);
      for (const name of this.opened.keys()) if (parseRunName(name).id === id) this.forget(name);
      this.changes.list = true;
      this.changes.runs.add(id);
    }
  }
}

/** Takes at least one batch, and says whether anything changed. */
function catchUp(follower: Follower<Tables>, deadline: number): boolean {
  let changed = follower.advance();
  while (follower.behind && performance.now() < deadline) changed = follower.advance() || changed;
  return changed;
}
