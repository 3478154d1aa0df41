import fs from "node:fs";
import path from "node:path";
import { jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { liveOwner, refuseIfOwned } from "../store/runs/owner.ts";
import { removeRun } from "../store/runs/removal.ts";
import { InputError } from "../system/input-error.ts";
import { cancelLeftJobs } from "./cancel.ts";

export interface Deleted {
  id: string;
  /** How many jobs it had left with Slurm, which are now cancelled. */
  jobs: number;
  /** A sentence for each scratch folder that stays. */
  left: string[];
}

/** Refused while the run has an owner, or jobs with Slurm. Gives a sentence for each scratch folder that stays. */
export async function deleteRun(dir: string): Promise<string[]> {
  if (!liveOwner(dir) && jobsLeft(dir).length > 0)
    throw new InputError(`Run ${path.basename(dir)} has left jobs with Slurm. Cancel it first.`);
  return removeRun(dir);
}

/** For runs that the user has named. None is deleted if one has an owner. Of a link to a run, only the link goes. */
export async function deleteRuns(dirs: string[], onDeleted: (deleted: Deleted) => void): Promise<void> {
  const links = new Set(dirs.filter((dir) => fs.lstatSync(dir, { throwIfNoEntry: false })?.isSymbolicLink()));
  for (const dir of dirs) if (!links.has(dir)) refuseIfOwned(dir);
  for (const dir of new Set(dirs)) {
    const deleted: Deleted = { id: path.basename(dir), jobs: 0, left: [] };
    if (links.has(dir)) {
      fs.unlinkSync(dir);
    } else if (fs.existsSync(dir)) {
      deleted.jobs = await cancelLeftJobs(dir);
      deleted.left = await deleteRun(dir);
    }
    onDeleted(deleted);
  }
}
