import type { JobRow, WorkEntry } from "../../../engine/host/protocol.ts";
import { formatCount, formatDuration } from "../../kit/format.ts";

type Work = Pick<WorkEntry, "history" | "finished" | "jobs">;

/** The reason on record is the last that was heard, so it holds only while the work has not moved on. */
function reasonOf(work: Work, job: JobRow): string | null {
  return work.finished === null && job === work.jobs?.at(-1) ? job.reason : null;
}

/** For a row: the latest job's id, and where it runs or why it waits. */
export function jobNote(work: Work): string | undefined {
  const job = work.jobs?.at(-1);
  return job && [job.job && `job ${job.job}`, reasonOf(work, job) ?? job.node].filter(Boolean).join(" · ");
}

export function jobFacts(work: Work, job: JobRow, now: number): string[] {
  const attempt = work.history.find(({ execution }) => execution === job.execution);
  const reason = reasonOf(work, job);
  const since = (from: number, to: number): string => formatDuration(Math.max(0, to - from));
  const wait =
    reason !== null
      ? `${job.job === null ? "waiting" : "queued"} for ${since(attempt?.finished ?? job.queued, now)}: ${reason}`
      : attempt
        ? `started ${since(job.queued, attempt.started)} after it was queued`
        : "not seen to start";
  return [
    ...(job.node === null ? [] : [`on ${job.node}`]),
    wait,
    ...(reason?.startsWith("submit limit")
      ? ["will be submitted when Slurm has room, with no attempt used"]
      : []),
    ...(job.requeues > 0 ? [`requeued ${formatCount(job.requeues, "time")}`] : []),
  ];
}
