// The journal in a run's folder on a disk.
import fs from "node:fs";
import path from "node:path";
import { readRange } from "../../system/read-range.ts";
import { DiskFiles } from "./disk-files.ts";
import { JOURNAL_FILE, JournalReader, type ReaderOptions } from "./journal-reader.ts";
import type { JournalRecord } from "./records.ts";

const NEWLINE = 10;
const SEARCH_BYTES = 1 << 20;

export function journalPath(runDir: string): string {
  return path.join(runDir, JOURNAL_FILE);
}

export function openJournal(runDir: string, options?: ReaderOptions): JournalReader {
  return new JournalReader(new DiskFiles(runDir), options);
}

/** Every record, or only those of the given types. */
export function readJournal(runDir: string, types?: JournalRecord["t"][]): Generator<JournalRecord> {
  return openJournal(runDir, { types }).records();
}

/** For a journal that is not written by a live run, such as a fork's past or an import. */
export function journalLine(record: object): string {
  return `${JSON.stringify(record)}\n`;
}

/** The length of the file without its torn last line. */
export function wholeLength(file: string): number {
  for (let end = fs.statSync(file).size; end > 0; end -= SEARCH_BYTES) {
    const start = Math.max(0, end - SEARCH_BYTES);
    const last = readRange(file, start, end - start).lastIndexOf(NEWLINE);
    if (last !== -1) return start + last + 1;
  }
  return 0;
}
