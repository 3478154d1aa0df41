import path from "node:path";
import type { Headline } from "../index/store.ts";
import { RunFollower } from "../projection/follower.ts";
import { MemoryTables } from "../projection/memory-tables.ts";
import { project } from "../projection/project.ts";
import { HEADLINES, isUnderWay, RUN_KEY, type RunRow } from "../projection/rows.ts";
import { runSource } from "../runs/run-record.ts";
import { journalEnds } from "./journal-ends.ts";
import {
  isReplaced,
  isUntouched,
  journalState,
  markOf,
  refuseLinks,
  type JournalMark,
  type JournalState,
} from "./journal-state.ts";

/** What the catalogue keeps of a run that has ended. */
export interface SavedListing {
  journal: JournalState;
  run: RunRow;
}

/** Keeps one run's line in the list up to date. */
export class Listing {
  /** Replaced when it changes. */
  headline: Headline = { run: undefined, progress: 0, problem: null, edition: 0 };
  /** Whether there is more to read right now. */
  behind = true;
  private journal: JournalState | undefined;
  private reading: { follower: RunFollower; mark: JournalMark } | undefined;

  constructor(
    private readonly dir: string,
    private readonly saved: SavedListing | undefined,
  ) {}

  get live(): boolean {
    const { problem, run } = this.headline;
    return problem === null && run !== undefined && isUnderWay(run);
  }

  get toSave(): SavedListing | undefined {
    const { journal, headline } = this;
    const { run, problem } = headline;
    return journal && run && problem === null && !this.behind && !this.live ? { journal, run } : undefined;
  }

  /** Reads until the deadline, and at least one chunk. It never throws: see the headline's `problem`. */
  advance(deadline: number): void {
    try {
      this.read(deadline);
    } catch (error) {
      this.behind = false;
      this.reading = undefined;
      this.update({ problem: (error as Error).message });
    }
  }

  private read(deadline: number): void {
    const { dir, saved, journal: before } = this;
    const journal = journalState(dir);
    if (isUntouched(before, journal) && !this.behind && !this.live) return;
    this.journal = journal;
    if (this.reading && isReplaced(dir, this.reading.mark, journal, this.headline.run))
      this.reading = undefined;
    if (!this.reading) refuseLinks(dir);
    if (!before && saved && isUntouched(saved.journal, journal)) return this.show(saved.run, 1);

    const source = runSource(dir);
    const follower =
      this.reading?.follower ?? new RunFollower(source, new MemoryTables(), { types: HEADLINES });
    const ends = before ? undefined : journalEnds(dir, journal.size);
    if (ends) {
      project(ends, follower.tables, follower.values);
      return this.show(follower.tables.get("run", RUN_KEY), 1);
    }
    if (!this.reading && before) this.update({ edition: this.headline.edition + 1, progress: 0 });
    const more = follower.advanceUntil(deadline);
    this.reading = { follower, mark: markOf(dir, journal, follower.offset) };
    const run = follower.tables.get("run", RUN_KEY);
    if (!more && !run && !source.isOwned()) throw new Error(`The journal in ${dir} has no whole line.`);
    this.show(run, more ? Math.min(0.99, follower.offset / journal.size) : 1);
  }

  private show(row: RunRow | undefined, progress: number): void {
    this.behind = progress < 1;
    // A list needs no results. A folder can be copied under another name, and the name is what commands go by.
    const run = row && {
      ...row,
      id: path.basename(this.dir),
      result: null,
      earlierResults: [],
      provenance: null,
    };
    this.update({ run, progress: Math.max(progress, this.headline.progress), problem: null });
  }

  private update(change: Partial<Headline>): void {
    const headline = { ...this.headline, ...change };
    if (JSON.stringify(headline) !== JSON.stringify(this.headline)) this.headline = headline;
  }
}
