import fs from "node:fs";
import path from "node:path";
import { project, projectInterruption } from "../projection/project.ts";
import { journalPath, openJournal } from "../journal/journal-file.ts";
import type { JournalRecord } from "../journal/records.ts";
import { isLive, RUN_KEY, type RunRow, type Tables } from "../projection/rows.ts";
import { ValueStore } from "../journal/value-store.ts";
import { liveOwner } from "../runs/owner.ts";
import { journalEnds } from "./journal-ends.ts";
import type { Moment } from "./moment.ts";

/** Follows one journal into tables, a batch at a time, so that a long one holds up nothing else. */
export class Follower<T extends Tables & { flush?(): void }> {
  readonly values: ValueStore;
  tables: T;
  run: RunRow | undefined;
  /** Why the journal cannot be read any further. */
  problem: string | null = null;
  /** How much has been read, from 0 to 1. It stays at 1 once the end has been reached. */
  progress = 0;
  /** Whether there is more to read right now. */
  behind = true;
  private readonly journal: string;
  private offset = 0;
  private arrived = false;
  private seen: fs.Stats | undefined;

  /**
   * `emptyTables` is called again when the journal has been replaced. `only` is as for `readBatch`, and
   * reading ends for good at `until`. With `endsSuffice`, what `journalEnds` gives stands for the whole.
   */
  constructor(
    readonly dir: string,
    private readonly emptyTables: () => T,
    private readonly part: {
      only?: readonly JournalRecord["t"][];
      endsSuffice?: true;
      until?: Moment | undefined;
    } = {},
  ) {
    this.journal = journalPath(dir);
    this.values = new ValueStore(dir);
    this.tables = emptyTables();
  }

  get live(): boolean {
    return this.problem === null && this.run !== undefined && isLive(this.run.status);
  }

  /** Takes the next batch, and says whether anything changed. It never throws: see `problem`. */
  advance(): boolean {
    if (this.arrived) return false;
    const { run, problem, progress } = this;
    try {
      this.read();
      this.tables.flush?.();
    } catch (error) {
      this.problem = (error as Error).message;
      this.behind = false;
    }
    return run !== this.run || problem !== this.problem || progress !== this.progress;
  }

  private read(): void {
    const { seen } = this;
    const file = (this.seen = fs.statSync(this.journal));
    const touched = file.ino !== seen?.ino || file.size !== seen.size || file.mtimeMs !== seen.mtimeMs;
    if (!touched && !this.behind && !this.live) return;
    // A received trace's journal is replaced again and again, and a file system reuses its inodes.
    const replaced = file.ino !== seen?.ino || (this.run?.imported && file.birthtimeMs !== seen.birthtimeMs);
    if (seen && (this.problem !== null || replaced || file.size < this.offset)) this.startAgain();

    if (this.offset === 0) this.refuseLinks();

    const ends = this.part.endsSuffice && this.offset === 0 && journalEnds(this.dir, file.size);
    // The owner first and the journal second, or a run that has just finished would be taken for dead.
    const owned = !ends && liveOwner(this.dir) !== undefined;
    const { records, offset } = ends
      ? { records: ends, offset: file.size }
      : ((r) => ({ records: r.next()?.records ?? [], offset: r.offset }))(
          openJournal(this.dir, { offset: this.offset, types: this.part.only }),
        );
    const atEnd = offset === this.offset;
    this.offset = offset;
    this.behind = !atEnd && !ends && (offset < file.size || !owned);
    if (this.progress < 1) this.progress = this.behind ? Math.min(0.99, offset / file.size) : 1;
    const wanted = this.part.until?.(records);
    if (wanted !== undefined) Object.assign(this, { arrived: true, behind: false, progress: 1 });
    if (records.length > 0) {
      project(records.slice(0, wanted), this.tables, this.values);
    } else if (atEnd && this.live && !owned && !liveOwner(this.dir)) {
      projectInterruption(this.tables, this.values);
    } else {
      if (atEnd && !owned && !this.run) throw new Error(`The journal in ${this.dir} has no whole line.`);
      return;
    }
    const run = this.tables.get("run", RUN_KEY);
    // A folder can be copied under another name, and the name is what commands go by.
    this.run = run && { ...run, id: path.basename(this.dir) };
    // One more look, at once, so that a run whose owner has died is never seen as running.
    if (this.behind && offset >= file.size) this.read();
  }

  /** A workspace can come from anyone. Only the folder that holds all its runs may lie elsewhere. */
  private refuseLinks(): void {
    if (![this.dir, this.journal].some((file) => fs.lstatSync(file).isSymbolicLink())) return;
    throw new Error(
      `${this.dir} or its journal is a link, which is not followed. Copy the run's folder there instead.`,
    );
  }

  private startAgain(): void {
    this.tables = this.emptyTables();
    this.run = undefined;
    this.problem = null;
    this.offset = 0;
    this.progress = 0;
  }
}
