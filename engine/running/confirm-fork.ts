// Only the graph can check a fork's edits, and only the campaign's code knows whether it comes as far as the fork
// point. Both show once the fork has replayed its parent's past, and before it has done any work of its own.
import { setTimeout as sleep } from "node:timers/promises";
import { now } from "../system/clock.ts";
import { InputError } from "../system/input-error.ts";
import { EDIT_REFUSED } from "../store/journal/control-records.ts";
import { openJournal } from "../store/journal/journal-file.ts";
import type { JournalRecord } from "../store/journal/records.ts";
import { runEnded } from "../store/runs/catalogue.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { deleteRun } from "./delete.ts";
import { lastRecord, loadRunRow } from "./read-run.ts";
import type { LaunchedRun } from "./supervisor.ts";
import { FORK_POINT_MISSED } from "./thread/fork-point.ts";

const POLL_MS = 15;
/** A replay that takes longer, as behind an agent that is slow to start, goes on as a run that may yet fail. */
const MAX_WAIT_MS = 20_000;
/** The fork has begun work of its own, or waits for the user. */
const UNDER_WAY = new Set<JournalRecord["t"]>(["node", "placed", "pause"]);

/** Gives the notes on a fork's edits. One that is refused, or ends before its fork point, is deleted and throws. */
export async function confirmFork({ dir }: LaunchedRun, signal?: AbortSignal): Promise<string[]> {
  const notes: string[] = [];
  const deadline = now() + MAX_WAIT_MS;
  const reader = openJournal(dir, { offset: (await lastRecord(dir, ["fork"]))?.end ?? 0 });
  while (!signal?.aborted && now() < deadline) {
    const owned = liveOwner(dir) !== undefined;
    const chunk = reader.next();
    for (const record of chunk?.records ?? []) {
      if (record.t === "step") notes.push(...(record.notes ?? []));
      if (UNDER_WAY.has(record.t) || (record.t === "start" && record.uid.startsWith("task."))) return notes;
      if (record.t === "finish") return discardIfRefused(dir).then(() => notes);
    }
    if (!chunk && !owned) break;
    await sleep(chunk ? 0 : POLL_MS);
  }
  return notes;
}

async function discardIfRefused(dir: string): Promise<void> {
  const { error } = await loadRunRow(dir);
  if (error?.code !== EDIT_REFUSED && error?.code !== FORK_POINT_MISSED) return;
  await runEnded(dir);
  await deleteRun(dir);
  throw new InputError(error.message);
}
