import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cancelJobsLeft, jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { awakeSleep, awakeTime } from "../system/awake-clock.ts";
import { GRACE_MS } from "../flow/backend.ts";
import { describe } from "../flow/future.ts";
import type { FinishRecord } from "../store/journal/records.ts";
import { writeEnding } from "../store/runs/ending.ts";
import { POLL_MS, receiveCommands, type RunCommand } from "../store/runs/mailbox.ts";
import type { Claim } from "../store/runs/owner.ts";
import type { CampaignThread } from "./campaign-thread.ts";
import { loadRunRow } from "./read-run.ts";

/** For a cancelled run whose thread answers but never ends. */
const MAX_CANCEL_MS = 30_000;

export interface LaunchedRun {
  id: string;
  dir: string;
  /** Never rejects. It gives what went wrong only when the journal could not say it, or jobs were not cancelled. */
  ended: Promise<Error | undefined>;
  /** Stops it now and leaves it `interrupted`, to be resumed. A detached run goes on. */
  abandon(): Promise<void>;
}

/**
 * Owns a run from outside its thread, so that a campaign that spins or exits can still be ended and recorded.
 * `onEnd` is called after the last record and before the run is given up, with a failure that no record could hold.
 */
export function supervise(
  dir: string,
  claim: Claim,
  thread: CampaignThread,
  onEnd: (unrecorded: Error | undefined) => void,
): { run: LaunchedRun; cancel(): void } {
  let forced: FinishRecord["status"] | undefined;
  let cancelling = false;
  const force = async (status: FinishRecord["status"]): Promise<void> => {
    forced ??= status;
    await thread.terminate();
  };
  const cancel = async (origin?: RunCommand["origin"]): Promise<void> => {
    if (cancelling) return;
    cancelling = true;
    const deadline = awakeTime() + MAX_CANCEL_MS;
    const answers = (call: Promise<void>): Promise<boolean> =>
      Promise.race([
        call.then(() => true),
        awakeSleep(GRACE_MS * 1.5, { ref: false }).then(() => false),
      ]).catch(() => false);
    let alive = await answers(thread.calls.obey({ type: "cancel", origin }));
    while (alive && awakeTime() < deadline)
      alive = await answers(sleep(200, undefined, { ref: false }).then(() => thread.calls.ping()));
    await force("cancelled");
  };
  const stopListening = receiveCommands(dir, (command) =>
    command.type === "cancel" ? void cancel(command.origin) : thread.calls.obey(command),
  );
  const { fence } = claim;
  // With no grace and no clean-up: whatever the campaign did from here on could undo the new owner's work.
  const watch = setInterval(() => fence.replaced && void thread.terminate(), POLL_MS).unref();
  const ended = thread.exited.then(async (problem) => {
    stopListening();
    clearInterval(watch);
    if (problem && fence.replaced) {
      onEnd(undefined);
      claim.release();
      return fence.error();
    }
    const uncancelled = await cancelUnwanted(dir, problem && (forced ?? "failed")).catch(
      (error: Error) => error,
    );
    let unrecorded: Error | undefined;
    try {
      if (problem) writeEnding(dir, forced ?? "failed", forced ? null : describe(problem));
      return uncancelled ?? undefined;
    } catch {
      if (fence.replaced) return fence.error();
      unrecorded = problem;
      return problem;
    } finally {
      onEnd(unrecorded);
      claim.release();
    }
  });
  const abandon = async (): Promise<void> => {
    await force("interrupted");
    await ended;
  };
  return { run: { id: path.basename(dir), dir, ended, abandon }, cancel: () => void cancel() };
}

/** Batch jobs that replay never asked for, or that a forced end cut off. They stay only where a resume is to come. */
async function cancelUnwanted(dir: string, status: FinishRecord["status"] | undefined): Promise<void> {
  if (jobsLeft(dir).length > 0 && /done|cancelled/.test(status ?? (await loadRunRow(dir)).status))
    await cancelJobsLeft(dir);
}
