import { isAscii } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { InputError } from "../input-error.ts";
import { readRange } from "../values/read-range.ts";
import { JOURNAL_FORMAT, type JournalRecord } from "./records.ts";

const NEWLINE = 10;
const BATCH_BYTES = 1 << 20;

export function journalPath(runDir: string): string {
  return path.join(runDir, "journal.jsonl");
}

export interface Batch {
  records: JournalRecord[];
  /** Where the next batch starts. It equals the asked offset when there is no whole line yet. */
  offset: number;
}

/**
 * Whole lines from `offset` on, about a megabyte at a time. A torn last line is left for later.
 * `only` sees how each line starts, and picks those to parse.
 */
export function readBatch(runDir: string, offset: number, only?: Pick<RegExp, "test">): Batch {
  const lines = new Lines(journalPath(runDir), offset);
  const { text } = lines;
  const records: JournalRecord[] = [];
  for (let from = 0, to; (to = text.indexOf("\n", from)) !== -1; from = to + 1) {
    if (!only || only.test(text.slice(from, Math.min(to, from + 96)))) lines.parse(from, to, records);
  }
  return { records, offset: offset + text.length };
}

/** Every record, or only those of the given types. */
export function* readJournal(runDir: string, types?: JournalRecord["t"][]): Generator<JournalRecord> {
  for (let offset = 0; ;) {
    const batch = types ? readTypes(runDir, offset, types) : readBatch(runDir, offset);
    if (batch.offset === offset) return;
    yield* batch.records;
    offset = batch.offset;
  }
}

function readTypes(runDir: string, offset: number, types: string[]): Batch {
  const lines = new Lines(journalPath(runDir), offset);
  const { text } = lines;
  const records: JournalRecord[] = [];
  for (const { index } of text.matchAll(new RegExp(`\\{"t":"(?:${types.join("|")})"`, "g"))) {
    if (index === 0 || text[index - 1] === "\n") lines.parse(index, text.indexOf("\n", index), records);
  }
  return { records, offset: offset + text.length };
}

class Lines {
  /** A character for each byte, so that an index is a position in the file. */
  readonly text: string;
  private readonly bytes: Buffer;
  private readonly ascii: boolean;

  constructor(
    private readonly file: string,
    private readonly offset: number,
  ) {
    this.bytes = wholeLines(file, offset);
    this.text = this.bytes.toString("latin1");
    this.ascii = isAscii(this.bytes);
  }

  parse(from: number, to: number, into: JournalRecord[]): void {
    const line = this.ascii ? this.text.slice(from, to) : this.bytes.toString("utf8", from, to);
    if (line.trim()) into.push(parse(line, this.file, this.offset + from));
  }
}

/** The length of the file without its torn last line. */
export function wholeLength(file: string): number {
  for (let end = fs.statSync(file).size; end > 0; end -= BATCH_BYTES) {
    const start = Math.max(0, end - BATCH_BYTES);
    const last = readRange(file, start, end - start).lastIndexOf(NEWLINE);
    if (last !== -1) return start + last + 1;
  }
  return 0;
}

function wholeLines(file: string, offset: number): Buffer {
  for (let length = BATCH_BYTES; ; length *= 4) {
    const bytes = readRange(file, offset, length);
    const last = bytes.lastIndexOf(NEWLINE);
    if (last !== -1 || bytes.length < length) return bytes.subarray(0, last + 1);
  }
}

function parse(line: string, file: string, position: number): JournalRecord {
  let record: JournalRecord | null = null;
  try {
    record = JSON.parse(line) as JournalRecord | null;
  } catch {
    // Reported below, with lines that parse but are no record.
  }
  if (record?.t === "run" && record.format > JOURNAL_FORMAT) {
    throw new InputError(
      `${file} has journal format ${record.format}, and this Flowscope reads up to format ${JOURNAL_FORMAT}. Upgrade Flowscope to open it.`,
    );
  }
  if (
    typeof record?.t !== "string" ||
    typeof record.at !== "number" ||
    (position === 0 ? record.t !== "run" : record.t === "run" && record.format < 2)
  ) {
    throw damaged(file, position);
  }
  return record;
}

function damaged(file: string, position: number): InputError {
  let whole = 0;
  for (let from = 0; from < position; from += BATCH_BYTES) {
    const bytes = readRange(file, from, Math.min(BATCH_BYTES, position - from));
    for (let at = -1; (at = bytes.indexOf(NEWLINE, at + 1)) !== -1;) whole++;
  }
  const salvage = ` Or keep what came before: in its folder, run mv journal.jsonl damaged.jsonl && head -n ${whole} damaged.jsonl > journal.jsonl`;
  return new InputError(
    `${file} is damaged at byte ${position}, on line ${whole + 1}. Restore it from a copy.${whole > 0 ? salvage : ""}`,
  );
}
