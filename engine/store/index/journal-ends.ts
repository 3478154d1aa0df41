import fs from "node:fs";
import path from "node:path";
import { journalPath } from "../journal/journal-file.ts";
import { JOURNAL_FORMAT, type JournalRecord } from "../journal/records.ts";

const NEWLINE = 10;
const HEAD_BYTES = 16 << 10;
const TAIL_BYTES = 32 << 10;
/** Up to its result, which is most of the line and of no use to a list. */
const DONE = /^\{"t":"finish","at":[\d.]+,"status":"done"(?=,"value":)/;

/** Shared, since allocating them for each of a thousand runs costs more than filling them. */
const [head, tail] = [Buffer.alloc(HEAD_BYTES), Buffer.alloc(TAIL_BYTES)];

/**
 * The header, `begin` and `finish` of a run that started once and has ended, which is all that a list needs of
 * it. Undefined for any other run, and wherever the lines are not as expected: those are read whole.
 */
export function journalEnds(dir: string, size: number): JournalRecord[] | undefined {
  const owners = path.join(dir, "owners", path.sep);
  if (size <= HEAD_BYTES + TAIL_BYTES || !fs.existsSync(`${owners}1`) || fs.existsSync(`${owners}2`))
    return undefined;
  if (!readEnds(journalPath(dir), size) || tail.at(-1) !== NEWLINE) return undefined;
  const second = head.indexOf(NEWLINE) + 1;
  const last = tail.lastIndexOf(NEWLINE, -2) + 1;
  const done = DONE.exec(tail.toString("latin1", last, last + 96));
  const lines = [
    head.toString("utf8", 0, second),
    head.toString("utf8", second, head.indexOf(NEWLINE, second) + 1),
    done ? `${done[0]},"value":null}` : tail.toString("utf8", last),
  ];
  try {
    const [header, begin, finish] = lines.map((line) => JSON.parse(line) as JournalRecord);
    const plain = header?.t === "run" && header.format <= JOURNAL_FORMAT && !header.fork;
    // A run that was left at a question has its `pause` further up.
    const over = finish?.t === "finish" && finish.status !== "paused";
    return plain && begin?.t === "begin" && over ? [header, begin, finish] : undefined;
  } catch {
    return undefined;
  }
}

/** False if the file has been cut since its size was taken. */
function readEnds(file: string, size: number): boolean {
  const descriptor = fs.openSync(file, "r");
  try {
    const fill = (buffer: Buffer, position: number): boolean =>
      fs.readSync(descriptor, buffer, 0, buffer.length, position) === buffer.length;
    return fill(head, 0) && fill(tail, size - TAIL_BYTES);
  } finally {
    fs.closeSync(descriptor);
  }
}
