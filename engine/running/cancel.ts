import { cancelJobsLeft, jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { runEnded } from "../store/runs/catalogue.ts";
import { writeEnding } from "../store/runs/ending.ts";
import { sendCommand } from "../store/runs/mailbox.ts";
import { claimRun, liveOwner } from "../store/runs/owner.ts";
import { loadRunRow } from "./read-run.ts";

/** Resolves once the work has really stopped. A run that has already ended is left as it is. */
export async function cancelRun(dir: string): Promise<void> {
  try {
    if (liveOwner(dir)) await sendCommand(dir, { type: "cancel" });
  } catch (error) {
    if (liveOwner(dir)) throw error;
  }
  await runEnded(dir);
  await cancelLeftJobs(dir);
  if ((await loadRunRow(dir)).status !== "paused") return;
  // It waits for an answer with no process, so nobody else can say that it is over.
  const claim = claimRun(dir);
  try {
    writeEnding(dir, "cancelled", null);
  } finally {
    claim.release();
  }
}

/** Cancels the batch jobs that a run with no process has left with Slurm. Gives how many there were. */
export async function cancelLeftJobs(dir: string): Promise<number> {
  const { length } = jobsLeft(dir);
  if (length === 0) return 0;
  const interrupted = (await loadRunRow(dir)).status === "interrupted";
  const claim = claimRun(dir);
  try {
    await cancelJobsLeft(dir);
    if (interrupted) writeEnding(dir, "cancelled", null);
  } finally {
    claim.release();
  }
  return length;
}
