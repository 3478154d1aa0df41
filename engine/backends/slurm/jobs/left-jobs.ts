// The batch jobs that a run has with Slurm while no process follows them.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Fence } from "../../../system/fence.ts";
import { messageOf } from "../../../flow/errors.ts";
import { InputError } from "../../../system/input-error.ts";
import { publish } from "../../../system/publish.ts";
import { AttemptFiles, listAttemptFiles } from "./attempt-files.ts";
import { Batch, batchFolder } from "../client/submission.ts";
import { cancelJobs, hasEnded, listQueue } from "../client/client.ts";

const homeFile = (runDir: string): string => path.join(runDir, "slurm", "home");

/** Jobs write to the folder that submitted them, so a copy of a run must neither wait for them nor cancel them. */
function isHome(runDir: string): boolean {
  return (
    fs.existsSync(homeFile(runDir)) && fs.readFileSync(homeFile(runDir), "utf8") === fs.realpathSync(runDir)
  );
}

export function markHome(runDir: string): void {
  if (!isHome(runDir)) publish(homeFile(runDir), fs.realpathSync(runDir));
}

function unfinished(runDir: string): AttemptFiles[] {
  const listed = listAttemptFiles(runDir);
  return AttemptFiles.ordered(runDir, listed).filter((files) => !files.among(listed, "result"));
}

/** The attempts whose jobs have given no result yet, each as `uid.execution`. */
export function jobsLeft(runDir: string): string[] {
  return isHome(runDir) ? unfinished(runDir).map(({ name }) => name) : [];
}

/** For whoever has just stopped the run's process. */
export function jobsLeftNotice(runDir: string): string | undefined {
  const { length } = jobsLeft(runDir);
  if (length === 0) return undefined;
  const [jobs, them] = length === 1 ? ["1 job is", "it"] : [`${length} jobs are`, "them"];
  return `${jobs} left with Slurm. A resume takes ${them} over; to end ${them}: flowscope cancel ${path.basename(runDir)}`;
}

/** By uid, the latest attempt that an earlier process gave to Slurm. */
export function takeStock(runDir: string): Map<string, AttemptFiles> {
  if (!isHome(runDir)) for (const files of unfinished(runDir)) files.remove();
  const attempts = AttemptFiles.ordered(runDir, listAttemptFiles(runDir));
  return new Map(attempts.sort((a, b) => a.execution - b.execution).map((files) => [files.uid, files]));
}

/** Resolves once they have stopped. Results that are already there are kept for a resume. */
export async function cancelJobsLeft(runDir: string): Promise<void> {
  if (!isHome(runDir)) return;
  const fence = Fence.of(runDir);
  const attempts = unfinished(runDir);
  const names = new Set(attempts.flatMap((files) => files.read("order")?.seat.batch ?? []));
  const clusters = new Set([...names].map((name) => Batch.read(batchFolder(runDir, name)).cluster));
  try {
    for (const cluster of clusters) {
      for (let pause = 100; ; pause = Math.min(pause * 2, 5000)) {
        const rows = (await listQueue(cluster)).filter((row) => names.has(row.name) && !hasEnded(row));
        if (fence.replaced) throw fence.error();
        if (rows.length === 0) break;
        const ids = rows.filter(({ state }) => state !== "COMPLETING").map(({ id }) => id.replace(/_.*/, ""));
        if (ids.length > 0) await cancelJobs(cluster, new Set(ids));
        await sleep(pause);
      }
    }
  } catch (error) {
    throw new InputError(
      `The Slurm jobs of run ${path.basename(runDir)} could not be cancelled: ${messageOf(error)}`,
    );
  }
  for (const files of unfinished(runDir)) files.remove();
}
