import type { Files } from "../journal/files.ts";
import { JOURNAL_FILE, JournalReader, type Chunk, type ReaderOptions } from "../journal/journal-reader.ts";
import { ValueReader } from "../journal/value-reader.ts";
import { project, projectInterruption } from "./project.ts";
import { isUnderWay, RUN_KEY, type Tables } from "./rows.ts";

/** Where a run is read from. */
export interface RunSource {
  files: Files;
  /** Whether a process may still write to it. */
  isOwned(): boolean;
}

/** Follows one journal into tables. Every reader of a run's rows is one of these, so they all agree. */
export class RunFollower<T extends Tables = Tables> {
  readonly values: ValueReader;
  protected readonly reader: JournalReader;

  constructor(
    private readonly source: RunSource,
    readonly tables: T,
    options?: ReaderOptions,
  ) {
    this.values = new ValueReader(source.files);
    this.reader = new JournalReader(source.files, options);
  }

  /** All before this has been read. */
  get offset(): number {
    return this.reader.offset;
  }

  /** Reads one chunk. False when there was none, and then a run whose owner has died is marked as interrupted. */
  advance(): boolean {
    if (this.readChunk()) return true;
    const run = this.tables.get("run", RUN_KEY);
    if (!run || !isUnderWay(run) || this.source.isOwned()) return false;
    // The owner may have written its last records and left since the first look, and another may have begun.
    if (this.readChunk()) return true;
    if (!this.source.isOwned()) this.interrupt();
    return false;
  }

  /** Reads at least one chunk, and goes on until that time of `performance.now()`. False if it came to the end. */
  advanceUntil(deadline: number): boolean {
    while (this.advance()) {
      const atEnd = this.reader.offset >= (this.source.files.size(JOURNAL_FILE) ?? 0);
      // At the end it takes one more look, so that a run whose owner has died is never seen as running.
      if (!atEnd && performance.now() >= deadline) return true;
    }
    return false;
  }

  /** Reads all that has been written since the last time. */
  refresh(): this {
    while (this.advance());
    return this;
  }

  protected take({ records }: Chunk): void {
    project(records, this.tables, this.values);
  }

  protected interrupt(): void {
    projectInterruption(this.tables, this.values);
  }

  private readChunk(): boolean {
    const chunk = this.reader.next();
    if (chunk) this.take(chunk);
    return chunk !== undefined;
  }
}
