import type { Chunk } from "../journal/journal-reader.ts";
import { RunFollower, type RunSource } from "../projection/follower.ts";
import { FOREVER, type Database } from "./database.ts";
import { RowWriter } from "./row-writer.ts";

/** Boundaries are no further apart than this, so that adding one between two takes some milliseconds. */
const CHUNK_BYTES = 48 << 10;
/** An interruption is in no line, so its boundary lies between the journal's end and any line that may yet come. */
const HALF_A_BYTE = 0.5;

/** The latest boundary at or before `position`, and 0 where there is none. */
export function boundaryAt(database: Database, position = FOREVER): number {
  const sql = "SELECT ifnull(max(position), 0) AS json FROM boundaries WHERE position <= ?";
  return database.selectJson<number>(sql, position)[0] ?? 0;
}

/** Follows a journal into its index, from the latest boundary on. The caller holds a transaction. */
export class RunIndexer extends RunFollower<RowWriter> {
  /** With `stop`, it reads only up to that offset, from the boundary before it. */
  constructor(
    source: RunSource,
    private readonly database: Database,
    private readonly stop = FOREVER,
  ) {
    const position = boundaryAt(database, stop);
    const sql = "SELECT ifnull(min(position), ?) AS json FROM boundaries WHERE position > ?";
    const [next] = database.selectJson<number>(sql, FOREVER, position);
    const offset = Math.floor(position);
    super(source, new RowWriter(database, position, next), {
      offset,
      chunkBytes: Math.min(CHUNK_BYTES, stop - offset),
    });
  }

  /** Makes a boundary at the start of a line, so that the moment there can be asked about. */
  static addBoundary(source: RunSource, database: Database, position: number): void {
    database.transaction(() => {
      if (boundaryAt(database, position) < position)
        new RunIndexer(source, database, position).readUpToStop();
    });
  }

  /** Each step's first record ends at a boundary, since that is the moment which the step's number names. */
  protected override take({ records, ends }: Chunk): void {
    const { tables, database } = this;
    let from = 0;
    const flush = (to: number, step: number | null): void => {
      super.take({ records: records.slice(from, to), ends: [] });
      tables.flush(ends[to - 1] as number, step);
      from = to;
    };
    for (const [index, record] of records.entries()) {
      if (record.t === "submit" && !tables.submissions.has(record.uid))
        tables.submissions.set(record.uid, ends[index - 1] ?? Math.floor(tables.position));
      if (record.t === "step" && boundaryOfStep(database, record.step) === undefined)
        flush(index + 1, record.step);
    }
    if (from < records.length) flush(records.length, null);
  }

  protected override interrupt(): void {
    super.interrupt();
    this.tables.flush(this.tables.position + HALF_A_BYTE);
  }

  private readUpToStop(): void {
    const all: Chunk = { records: [], ends: [] };
    while (this.reader.offset < this.stop) {
      const chunk = this.reader.next();
      if (!chunk) break;
      const count = chunk.ends.filter((end) => end <= this.stop).length;
      all.records.push(...chunk.records.slice(0, count));
      all.ends.push(...chunk.ends.slice(0, count));
    }
    this.take(all);
  }
}

export function boundaryOfStep(database: Database, step: number): number | undefined {
  return database.select<{ position: number }>("SELECT position FROM boundaries WHERE step = ?", step)[0]
    ?.position;
}
