// Readings of a whole journal for a thread that serves others too, as the host's does. Each lets the event loop turn
// after every chunk, and parses only the few records that it is after.
import { setImmediate as nextTurn } from "node:timers/promises";
import { openJournal } from "../store/journal/journal-file.ts";
import type { JournalRecord } from "../store/journal/records.ts";
import { RunFollower } from "../store/projection/follower.ts";
import { MemoryTables } from "../store/projection/memory-tables.ts";
import { HEADLINES, type RunRow } from "../store/projection/rows.ts";
import { runRow, runSource } from "../store/runs/run-record.ts";

/** What the store's `readRunRow` gives. */
export async function loadRunRow(dir: string): Promise<RunRow> {
  const follower = new RunFollower(runSource(dir), new MemoryTables(), { types: HEADLINES });
  while (follower.advance()) await nextTurn();
  return runRow(follower.tables, dir);
}

/** The last record of any of these types, and the offset after its line. */
export async function lastRecord<Type extends JournalRecord["t"]>(
  dir: string,
  types: Type[],
): Promise<{ record: Extract<JournalRecord, { t: Type }>; end: number } | undefined> {
  const reader = openJournal(dir, { types });
  let last;
  for (let chunk = reader.next(); chunk; chunk = reader.next()) {
    const record = chunk.records.at(-1) as Extract<JournalRecord, { t: Type }> | undefined;
    if (record) last = { record, end: chunk.ends.at(-1) as number };
    await nextTurn();
  }
  return last;
}
