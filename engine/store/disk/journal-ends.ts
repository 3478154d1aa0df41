import fs from "node:fs";
import path from "node:path";
import { openJournal } from "../journal/journal-file.ts";
import type { JournalRecord } from "../journal/records.ts";

const HEAD_BYTES = 8 << 10;
const TAIL_BYTES = 32 << 10;

/**
 * The header, `begin` and `finish` of a run that started once and has ended, which is all that a list needs of
 * it. Undefined for any other run, which is read whole.
 */
export function journalEnds(dir: string, size: number): JournalRecord[] | undefined {
  const owners = path.join(dir, "owners", path.sep);
  if (size <= HEAD_BYTES + TAIL_BYTES || !fs.existsSync(`${owners}1`) || fs.existsSync(`${owners}2`))
    return undefined;
  const [header, begin] =
    openJournal(dir, { types: ["run", "begin"], chunkBytes: HEAD_BYTES }).next()?.records ?? [];
  const tail = openJournal(dir, { types: ["finish"], chunkBytes: TAIL_BYTES });
  const [finish] = tail.skipToLastLine() ? tail.records() : [];
  // A run that was left at a question has its `pause` further up.
  const over = finish?.t === "finish" && finish.status !== "paused";
  return header?.t === "run" && !header.fork && begin && over ? [header, begin, finish] : undefined;
}
