// What the other panes say about Slurm's jobs: a note in a row, the fields of a task, and a notice of jobs left
// behind.
import type { ReactNode } from "react";
import type { RunOverview, WorkEntry } from "../../../engine/host/protocol.ts";
import { Field } from "../../widgets/field.tsx";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { jobFacts, jobNote } from "./job-facts.ts";

/** Its run has stopped, and its job has not been told to. */
export function isLeftWithSlurm(run: RunOverview, { uid, jobs, state }: WorkEntry): boolean {
  return state === "cancelled" && run.jobsLeft.includes(`${uid}.${jobs?.at(-1)?.execution}`);
}

export function JobNote({ work }: { work: WorkEntry }): ReactNode {
  const note = jobNote(work);
  return (
    note && (
      <span className="muted" title={note}>
        {" "}
        {note}
      </span>
    )
  );
}

export function JobFields({ work, now }: { work: WorkEntry; now: number }): ReactNode {
  return work.jobs?.map((job) => (
    <Field key={job.execution} name="Slurm job">
      <code>{job.job ?? "none"}</code> <span className="muted">{jobFacts(work, job, now).join(" · ")}</span>
    </Field>
  ));
}

export function JobsLeftNotice({ run: { id, jobsLeft } }: { run: RunOverview }): ReactNode {
  const { busy, error, perform } = useHostCommand();
  if (jobsLeft.length === 0) return null;
  const them = jobsLeft.length === 1 ? "it" : "them";
  return (
    <section className="notice" aria-label="Jobs left with Slurm">
      The run has left {formatCount(jobsLeft.length, "job")} with Slurm. Resume takes {them} over.{" "}
      <button className="link" disabled={busy} onClick={() => perform(() => host.cancelLeftJobs(id))}>
        {busy ? "Cancelling…" : `Cancel ${them}`}
      </button>
      <Problem>{error}</Problem>
    </section>
  );
}
