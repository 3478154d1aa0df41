import { InputError } from "../input-error.ts";
import { MemoryTables } from "../journal/memory-tables.ts";
import type { Tables } from "../journal/rows.ts";
import type { RunData } from "../runs/run-record.ts";
import { runDir, runIds } from "../runs/workspace.ts";
import { Database } from "./database.ts";
import { Follower } from "./follower.ts";
import { IndexedTables } from "./indexed-tables.ts";

/** Journals are polled, because a write on another host raises no event on this one. */
const LIVE_POLL_MS = 30;
const SCAN_MS = 400;
/** The longest that reading may keep the window's questions waiting, give or take a batch. */
const SLICE_MS = 25;

/** The records that the list of runs needs. */
const HEADLINES = /^\{"t":"(run|begin|finish)"/;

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
  private readonly database = new Database();
  private readonly listed = new Map<string, Follower<MemoryTables>>();
  private readonly opened = new Map<string, Follower<IndexedTables>>();
  private changes = { list: false, runs: new Set<string>() };
  private numbers = 0;
  private closed = false;
  private scanned = -Infinity;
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

  /** The run as far as it has been read. The first call starts its indexing. */
  open(id: string): IndexedRun {
    if (!this.listed.has(id)) this.refresh();
    if (!this.listed.has(id)) throw new InputError(`There is no run ${id} in this workspace.`);
    const { dir, run, tables, values, progress, problem } = this.opened.get(id) ?? this.follow(id);
    if (!run) throw new InputError(problem ?? `Run ${id} has not begun yet.`);
    tables.flush();
    return { dir, run, tables, values, progress, problem };
  }

  /** Looks at the workspace now, for a caller who has just changed it. */
  refresh(): void {
    this.scanned = -Infinity;
    this.poll();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    this.database.close();
  }

  private follow(id: string): Follower<IndexedTables> {
    const tables = new IndexedTables(this.database, ++this.numbers);
    const follower = new Follower(runDir(this.workspace, id), () => {
      tables.clear();
      return tables;
    });
    this.opened.set(id, follower);
    follower.advance();
    return follower;
  }

  private poll(): void {
    if (this.closed) return;
    const scanning = performance.now() - this.scanned >= SCAN_MS;
    if (scanning) this.scan();
    const due = (follower: Follower<Tables>): boolean => scanning || follower.behind || follower.live;
    for (const [id, follower] of this.opened) {
      if (!due(follower) || !catchUp(follower, performance.now() + SLICE_MS)) continue;
      follower.tables.flush();
      this.changes.runs.add(id);
    }
    // The list shares one slice, however many runs it has.
    const deadline = performance.now() + SLICE_MS;
    for (const follower of this.listed.values()) {
      const mustWait = follower.behind && performance.now() > deadline;
      if (due(follower) && !mustWait && catchUp(follower, deadline)) this.changes.list = true;
    }

    const { list, runs } = this.changes;
    this.changes = { list: false, runs: new Set() };
    if (list || runs.size > 0) this.onChange({ list, runs: [...runs] });
    const behind = [...this.opened.values(), ...this.listed.values()].some((follower) => follower.behind);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), behind ? 0 : LIVE_POLL_MS);
  }

  private scan(): void {
    this.scanned = performance.now();
    let ids: Set<string>;
    try {
      ids = new Set(runIds(this.workspace));
    } catch {
      // A network file system can be away for a while. What is known stays, and the next scan tries again.
      return;
    }
    for (const id of ids) {
      if (this.listed.has(id)) continue;
      this.listed.set(id, new Follower(runDir(this.workspace, id), () => new MemoryTables(), HEADLINES));
      this.changes.list = true;
      this.changes.runs.add(id);
    }
    for (const id of this.listed.keys()) {
      if (ids.has(id)) continue;
      this.listed.delete(id);
      this.opened.get(id)?.tables.clear();
      this.opened.delete(id);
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
