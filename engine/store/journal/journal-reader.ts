// The one reader of a journal's bytes. Everything else, from a replay to the index, is handed records.
//
// It gives whole lines only, so a writer that is in mid-line, or was killed there, is never misread. A line that is no
// record, and a newer format, are refused by name.
import { isAscii } from "node:buffer";
import { InputError } from "../../system/input-error.ts";
import type { Files } from "./files.ts";
import { JOURNAL_FORMAT, type HeaderRecord, type JournalRecord } from "./records.ts";
import { skimTaskLine } from "./task-lines.ts";

export const JOURNAL_FILE = "journal.jsonl";

const NEWLINE = 10;
/** The text of a megabyte is kept outside the heap, and a long journal of those sets off full collections. */
const CHUNK_BYTES = 256 << 10;
/** How our own writer starts each line, which lets most be passed over unparsed. Any other line is parsed. */
const USUAL_START = '{"t":"';

export interface ReaderOptions {
  /** Leaves out records of other types. */
  types?: readonly JournalRecord["t"][] | undefined;
  /** For a reader that only counts tasks: their `submit`, `start` and `end` may have just `t`, `uid` and `state`. */
  skimTasks?: boolean;
  /** The start of a line. */
  offset?: number;
  chunkBytes?: number;
}

export interface Chunk {
  records: JournalRecord[];
  /** For each record, the offset after its line. */
  ends: number[];
}

export class JournalReader {
  /** All before this has been read. */
  offset: number;
  private readonly types: ReadonlySet<string> | undefined;
  private readonly skimTasks: boolean;
  private readonly chunkBytes: number;

  constructor(
    private readonly files: Files,
    { types, skimTasks = false, offset = 0, chunkBytes = CHUNK_BYTES }: ReaderOptions = {},
  ) {
    this.offset = offset;
    this.types = types && new Set(types);
    this.skimTasks = skimTasks;
    this.chunkBytes = chunkBytes;
  }

  /** The next lines, or undefined if no whole one has been written yet. */
  next(): Chunk | undefined {
    const bytes = this.wholeLines(this.offset);
    if (bytes.length === 0) return undefined;
    // A character for each byte, so that an index is a position in the file.
    const text = bytes.toString("latin1");
    const ascii = isAscii(bytes);
    const chunk: Chunk = { records: [], ends: [] };
    for (let from = 0; from < text.length;) {
      const to = text.indexOf("\n", from) + 1;
      let record = this.skimTasks ? skimTaskLine(text, from) : undefined;
      if (!record && this.mayWant(text, from))
        record = this.parse(
          ascii ? text.slice(from, to) : bytes.toString("utf8", from, to),
          this.offset + from,
        );
      if (record && (this.types?.has(record.t) ?? true)) {
        chunk.records.push(record);
        chunk.ends.push(this.offset + to);
      }
      from = to;
    }
    this.offset += bytes.length;
    return chunk;
  }

  /** Up to the journal's present end. */
  *records(): Generator<JournalRecord> {
    for (let chunk = this.next(); chunk; chunk = this.next()) yield* chunk.records;
  }

  /** The first line alone, whatever has become of those after it. */
  header(): HeaderRecord | undefined {
    const bytes = this.wholeLines(0);
    return this.parse(bytes.toString("utf8", 0, bytes.indexOf(NEWLINE) + 1), 0) as HeaderRecord | undefined;
  }

  /** Goes to the last line, and says whether it could: not if that is torn, or longer than a chunk. */
  skipToLastLine(): boolean {
    const start = Math.max(0, (this.files.size(JOURNAL_FILE) ?? 0) - this.chunkBytes);
    const bytes = this.read(start, this.chunkBytes);
    const before = bytes.at(-1) === NEWLINE ? bytes.lastIndexOf(NEWLINE, -2) : -1;
    if (before !== -1) this.offset = start + before + 1;
    return before !== -1;
  }

  private get file(): string {
    return `${this.files.dir}/${JOURNAL_FILE}`;
  }

  private mayWant(text: string, from: number): boolean {
    if (!this.types || !text.startsWith(USUAL_START, from)) return true;
    const start = from + USUAL_START.length;
    return this.types.has(text.slice(start, text.indexOf('"', start)));
  }

  private read(offset: number, length: number): Buffer {
    const bytes = this.files.read(JOURNAL_FILE, offset, length);
    if (!bytes) throw Object.assign(new InputError(`${this.file} is gone.`), { code: "ENOENT" });
    return bytes;
  }

  private wholeLines(offset: number): Buffer {
    for (let length = this.chunkBytes; ; length *= 4) {
      const bytes = this.read(offset, length);
      const last = bytes.lastIndexOf(NEWLINE);
      if (last !== -1 || bytes.length < length) return bytes.subarray(0, last + 1);
    }
  }

  private parse(line: string, position: number): JournalRecord | undefined {
    let record: JournalRecord | null = null;
    try {
      record = JSON.parse(line) as JournalRecord | null;
    } catch {
      // Any but a blank line is reported below, with those that parse but are no record.
      if (line.trim() === "") return undefined;
    }
    if (record?.t === "run" && record.format > JOURNAL_FORMAT) {
      throw new InputError(
        `${this.file} has journal format ${record.format}, and this Flowscope reads up to format ${JOURNAL_FORMAT}. Upgrade Flowscope to open it.`,
      );
    }
    if (
      typeof record?.t !== "string" ||
      typeof record.at !== "number" ||
      (position === 0 ? record.t !== "run" : record.t === "run" && record.format < 2)
    ) {
      throw this.damaged(position);
    }
    return record;
  }

  private damaged(position: number): InputError {
    let whole = 0;
    for (let from = 0; from < position; from += CHUNK_BYTES)
      whole +=
        this.read(from, Math.min(CHUNK_BYTES, position - from))
          .toString("latin1")
          .split("\n").length - 1;
    const salvage = ` Or keep what came before: in its folder, run mv journal.jsonl damaged.jsonl && head -n ${whole} damaged.jsonl > journal.jsonl`;
    return new InputError(
      `${this.file} is damaged at byte ${position}, on line ${whole + 1}. Restore it from a copy.${whole > 0 ? salvage : ""}`,
    );
  }
}
