// When a run can take the next turn of its conversation: only once the turn before has ended well.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunRow } from "../store/projection/rows.ts";
import { POLL_MS } from "../store/runs/mailbox.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { InputError } from "../system/input-error.ts";
import { lastRecord, loadRunRow } from "./read-run.ts";

/** A run that is done may still have a process: its own that is leaving, or that of another send which is loading. */
export async function checkReadyForTurn(dir: string, signal?: AbortSignal): Promise<void> {
  for (; ; await sleep(POLL_MS, undefined, { signal })) {
    const owned = liveOwner(dir) !== undefined;
    const run = await loadRunRow(dir);
    if (run.status !== "done") throw new InputError(`Nothing was sent. ${whyNot(run)}`);
    if (!owned) return;
  }
}

/** The same for a caller that has claimed the run, so that nothing can change it any more. */
export async function checkStillDone(dir: string): Promise<void> {
  const last = (await lastRecord(dir, ["begin", "finish"]))?.record;
  if (last?.t !== "finish" || last.status !== "done")
    throw new InputError(
      `Nothing was sent. Run ${path.basename(dir)} has just taken another turn, which has not ended well.`,
    );
}

function whyNot({ id, status, pause, turns }: RunRow): string {
  const turn = `Turn ${turns} of run ${id}`;
  const resume = `flowscope resume ${id}`;
  if (status === "running") return `${turn} is still running. Wait for its reply, or cancel it.`;
  if (pause?.reason === "question")
    return `${turn} waits for the answer to a question. Give it with: ${resume} --answer JSON`;
  if (pause?.reason === "limit")
    return `${turn} is paused at a limit. Raise it with: ${resume} --limit NAME=N`;
  if (status === "paused") return `${turn} is paused. Let it finish with: ${resume}`;
  return `${turn} ${status === "failed" ? "has" : "was"} ${status}. Finish it with: ${resume}\nOr give it another input: ${resume} --on-change rerun --<key> VALUE`;
}
