import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cancelJobsLeft, jobsLeft } from "../backends/slurm/left-jobs.ts";
import { InputError } from "../input-error.ts";
import type { RunRow } from "../journal/rows.ts";
import { writeEnding } from "./ending.ts";
import { POLL_MS, sendCommand } from "./mailbox.ts";
import { claimRun, liveOwner } from "./owner.ts";
import { readRunRow } from "./run-record.ts";
import { runDir, runIds } from "./workspace.ts";

/** Newest first. A run that cannot be read is reported and hides no other. */
export function listRuns(workspace: string, onUnreadable: (error: Error) => void = () => {}): RunRow[] {
  const rows = runIds(workspace).flatMap((id) => {
    try {
      return [readRunRow(runDir(workspace, id))];
    } catch (error) {
      onUnreadable(error as Error);
      return [];
    }
  });
  return rows.sort((a, b) => b.started - a.started);
}

/** The folder of the run that an id, a unique prefix or `last` names. */
export function findRun(workspace: string, name: string): string {
  const ids =
    name === "last"
      ? listRuns(workspace)
          .slice(0, 1)
          .map((run) => run.id)
      : runIds(workspace);
  const matches = ids.includes(name)
    ? [name]
    : ids.filter((id) => name === "last" || (name && id.startsWith(name)));
  const [only] = matches;
  if (only === undefined) {
    throw new InputError(
      `There is no run "${name}" in ${workspace}. \`flowscope runs\` lists those that there are.`,
    );
  }
  if (matches.length > 1) {
    throw new InputError(`"${name}" could be any of ${matches.slice(0, 5).join(", ")}. Give more of the id.`);
  }
  return runDir(workspace, only);
}

/** Resolves when no process is running the run any more. */
export async function runEnded(dir: string): Promise<void> {
  while (liveOwner(dir)) await sleep(POLL_MS);
}

/** Resolves once the work has really stopped. A run that has already ended is left as it is. */
export async function cancelRun(dir: string): Promise<void> {
  try {
    if (liveOwner(dir)) await sendCommand(dir, { type: "cancel" });
  } catch (error) {
    if (liveOwner(dir)) throw error;
  }
  await runEnded(dir);
  await cancelLeftJobs(dir);
  if (readRunRow(dir).status !== "paused") return;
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
  const interrupted = readRunRow(dir).status === "interrupted";
  const claim = claimRun(dir);
  try {
    await cancelJobsLeft(dir);
    if (interrupted) writeEnding(dir, "cancelled", null);
  } finally {
    claim.release();
  }
  return length;
}

/** Refused while the run has an owner, or jobs with Slurm. */
export function deleteRun(dir: string): void {
  if (!liveOwner(dir) && jobsLeft(dir).length > 0)
    throw new InputError(`Run ${path.basename(dir)} has left jobs with Slurm. Cancel it first.`);
  const claim = claimRun(dir);
  // Renamed first, so that no reader meets half a run.
  const doomed = path.join(path.dirname(dir), `.deleted-${path.basename(dir)}`);
  fs.rmSync(doomed, { recursive: true, force: true });
  fs.renameSync(dir, doomed);
  claim.release();
  fs.rmSync(doomed, { recursive: true, force: true });
}
