// Which runs, or which of their folders, a prune takes. Whatever is in doubt stays.
import { jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { attemptFolders, isRealFolder, ownTaskRoots } from "../flow/scratch-folders.ts";
import { deleteRun } from "../running/delete.ts";
import { isLive, type RunRow } from "../store/projection/rows.ts";
import { waitingFor } from "../store/projection/waiting.ts";
import { diskUsage, foldersOfRun } from "../store/runs/disk-usage.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { removeFolders } from "../store/runs/removal.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { workspaceOfRun } from "../store/runs/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { filterRuns } from "../views/run-table/filter.ts";
import { readRuns, type StoredRun } from "./stored-runs.ts";

const WAITING = { answer: "it waits for an answer", limit: "it waits at a limit", step: "it is paused" };

export interface Prunable {
  run: StoredRun;
  /** The attempts' folders that go. With none given, the whole run does. */
  folders: string[] | undefined;
  /** Of what goes, on disk. */
  size: number;
}

export interface PrunePlan {
  all: RunRow[];
  taken: Prunable[];
  /** Those that pass the filter, and must stay. */
  spared: { id: string; reason: string }[];
  /** Less than the sizes' sum where files have other names that stay. */
  freed: number;
}

interface Request {
  where: string[];
  folders: boolean;
  warn: (message: string) => void;
}

/** Changes nothing. */
export function planPrune(workspace: string, { where, folders, warn }: Request): PrunePlan {
  const all = readRuns(workspace, { warn, sizes: "fresh" });
  const passing = where.map((filter) => new Set(filterRuns(all, filter, "strictly")));
  const plan: PrunePlan = { all: all.map(({ row }) => row), taken: [], spared: [], freed: 0 };
  for (const run of all.filter((one) => passing.every((kept) => kept.has(one)))) {
    const reason = reasonToSpare(run);
    const its = folders && reason === undefined ? foldersOfDoneTasks(run.dir) : undefined;
    if (reason !== undefined) plan.spared.push({ id: run.id, reason });
    else if (its?.length !== 0)
      plan.taken.push({ run, folders: its, size: its ? diskUsage(its).bytes : (run.size ?? 0) });
  }
  plan.freed = diskUsage(plan.taken.flatMap((one) => one.folders ?? foldersOfRun(one.run.dir))).freed;
  return plan;
}

/** Gives a sentence for each scratch folder that stays. A long prune gives others time, so the run is read again. */
export async function carryOut({ run, folders }: Prunable): Promise<string[]> {
  const [now] = readRuns(workspaceOfRun(run.dir), { warn: () => {}, ids: [run.id] });
  const stateOf = (one: StoredRun): string => JSON.stringify([one.row, one.labels, one.problem]);
  if (!now || stateOf(now) !== stateOf(run) || reasonToSpare(now) !== undefined)
    throw new InputError("It has changed since it was listed.");
  if (!folders) return deleteRun(run.dir);
  await removeFolders(run.dir, folders);
  return [];
}

function reasonToSpare({ dir, row, problem }: StoredRun): string | undefined {
  if (!isRealFolder(dir)) return "it is a link to a folder elsewhere";
  // A run that was killed at its question still waits for the answer.
  if (row.status === "paused" || waitingFor(row) !== null) return WAITING[waitingFor(row) ?? "step"];
  if (isLive(row.status) || liveOwner(dir)) return "it is running";
  if (jobsLeft(dir).length > 0) return "it has left jobs with Slurm";
  // It may have a tag that was meant to keep it.
  return problem === null ? undefined : "its labels cannot be read";
}

/** A task that failed or was cut short has no result, so its folder is all that it has left. An agent may use its own again. */
function foldersOfDoneTasks(dir: string): string[] {
  const attempts = ownTaskRoots(dir).flatMap(attemptFolders);
  if (attempts.length === 0) return [];
  const { tables } = new RunRecord(dir);
  return attempts.flatMap(({ uid, folder }) => {
    const work = tables.get("work", uid);
    return work?.kind === "task" && work.state === "done" ? folder : [];
  });
}
