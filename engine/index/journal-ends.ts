import fs from "node:fs";
import path from "node:path";
import { journalPath } from "../journal/reader.ts";
import { JOURNAL_FORMAT, type JournalRecord } from "../journal/records.ts";
import { readRange } from "../values/read-range.ts";

const NEWLINE = 10;
const HEAD_BYTES = 16 << 10;
const TAIL_BYTES = 32 << 10;

/**
 * The header, `begin` and `finish` of a run that started once and has ended, which is all that a list needs of
 * it. Undefined for any other run, and wherever the lines are not as expected: those are read whole.
 */
export function journalEnds(dir: string, size: number): JournalRecord[] | undefined {
  const owned = (number: number): boolean => fs.existsSync(path.join(dir, "owners", String(number)));
  if (size <= HEAD_BYTES + TAIL_BYTES || !owned(1) || owned(2)) return undefined;
  const head = readRange(journalPath(dir), 0, HEAD_BYTES);
  const tail = readRange(journalPath(dir), size - TAIL_BYTES, TAIL_BYTES);
  if (tail.at(-1) !== NEWLINE) return undefined;
  const first = head.indexOf(NEWLINE) + 1;
  const lines = [
    head.subarray(0, first),
    head.subarray(first, head.indexOf(NEWLINE, first) + 1),
    tail.subarray(tail.lastIndexOf(NEWLINE, -2) + 1),
  ];
  try {
    const [header, begin, finish] = lines.map((line) => JSON.parse(line.toString()) as JournalRecord);
    const plain = header?.t === "run" && header.format === JOURNAL_FORMAT && !header.fork;
    // A run that was left at a question has its `pause` further up.
    const over = finish?.t === "finish" && finish.status !== "paused";
    return plain && begin?.t === "begin" && over ? [header, begin, finish] : undefined;
  } catch {
    return undefined;
  }
}
