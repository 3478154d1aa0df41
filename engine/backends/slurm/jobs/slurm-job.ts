import { now } from "../../../system/clock.ts";
import type { Fence } from "../../../system/fence.ts";
import type { Job, JobListener, JobResult, RunningJob } from "../../../flow/backend.ts";
import { TaskFailed } from "../../../flow/errors.ts";
import type { Placement, ProgramEvent } from "../../../flow/events.ts";
import { describe } from "../../../flow/future.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { blameFullDisk } from "../../os/full-disk.ts";
import type { Report, Start } from "./attempt-contents.ts";
import type { AttemptFiles } from "./attempt-files.ts";
import { JobReports } from "./job-reports.ts";
import type { Submission } from "../client/submission.ts";
import { hasEnded, type QueueRow } from "../client/client.ts";
import { jobFailure, logTail, slurmsDoing, stateInLog } from "../client/endings.ts";
import type { Listing, Poller } from "../client/poller.ts";

const MAX_SUBMISSIONS = 3;
const QUEUED = /^(PENDING|EXPEDITING|REQUEUE.*|RESV_DEL_HOLD|SPECIAL_EXIT)$/;
/** Slurm passes through these on its way to a requeue. */
const MAY_RETURN = /^(PREEMPTED|NODE_FAIL)$/;

export type JobEnding = "succeeded" | "failed" | "unreadable";

/** What a job needs of its backend. */
export interface JobContext {
  readonly poller: Poller;
  readonly lagMs: number;
  readonly fence: Fence;
  submission(name: string): Submission;
  hurry(): void;
  submit(job: SlurmJob): void;
  couldNotLoad(job: SlurmJob, error: Encoded): void;
  /** Files that could not be read are kept, since they may hold the only copy of a result. */
  ended(job: SlurmJob, ending: JobEnding): void;
}

/** One attempt as a batch job. Its files say what the task did, and squeue what Slurm did to it. */
export class SlurmJob implements RunningJob {
  position: { submission: Submission; index: number } | undefined;
  /** What sbatch last said, when it gave no id. */
  unanswered = "";
  over = false;
  private readonly reports: JobReports;
  private shown: Placement | undefined;
  private start: Start | undefined;
  /** When the start of its present life was seen; undefined while it is queued. */
  private runningSince: number | undefined;
  private claim: "none" | "listed" | "read" = "none";
  /** When the program that is on record for its present life was started. */
  private programAt: number | undefined;
  private failedLife = -1;
  private submissions = 0;
  private goneSince: number | undefined;
  private cancellation: { reason: Encoded } | undefined;

  constructor(
    readonly job: Job,
    readonly files: AttemptFiles,
    private readonly listener: JobListener,
    private readonly context: JobContext,
  ) {
    this.reports = new JobReports(files);
  }

  get hasStarted(): boolean {
    return this.start !== undefined;
  }

  assign(submission: Submission, index: number): void {
    this.position = { submission, index };
  }

  /** After each answer of sbatch, and on being taken over. */
  submitted(): void {
    if (this.over) return;
    this.submissions++;
    this.show(this.runningSince === undefined ? { reason: this.id ? "submitted" : "not confirmed" } : {});
    if (this.cancellation) this.cancel();
  }

  /** Undoes `assign`. Gives whether its order is gone: an earlier submission that got no answer may yet need it. */
  unassign(): boolean {
    this.position = undefined;
    if (this.cancellation) this.cancelled();
    if (this.submissions > 0) return false;
    this.files.removeOrder();
    return true;
  }

  /** Slurm has no room for it yet. */
  waitFor(reason: string): void {
    if (!this.over) this.show({ reason });
  }

  refused(problem: string, fatal = false): void {
    const { name, uid } = this.job;
    const message = `Slurm did not take the job of ${name} (${uid}): ${problem}`;
    this.fail(new TaskFailed("submission", message), fatal);
  }

  abort(reason: Encoded): void {
    if (this.over || this.cancellation) return;
    this.cancellation = { reason };
    // A new owner takes the job over, so one that was replaced only lets go of it.
    if (!this.position || this.context.fence.replaced) return queueMicrotask(() => this.cancelled());
    try {
      this.files.withdraw();
    } catch {
      // On a full disk it must still be cancelled.
    }
    this.cancel();
  }

  /** The job ends its task by force itself, and Slurm ends the job. */
  kill(): void {}

  /** Reads what the job has published. */
  look(listed: Set<string>): void {
    const { files, reports } = this;
    if (this.over) return;
    if (this.claim !== "read" && files.among(listed, "claim")) this.followClaimant();
    if (this.runningSince === undefined && files.among(listed, "start")) this.began(reports.read("start"));
    if (this.start && this.programAt === undefined && files.among(listed, "program"))
      this.noteProgram(reports.read("program"));
    if (files.among(listed, "metrics")) this.reports.passOnPoints(this.listener.scope);
    const report = files.among(listed, "result") ? reports.read("result") : undefined;
    if (report) return this.deliver(report);
    const failure = files.among(listed, "failure") ? reports.read("failure") : undefined;
    if (!failure || failure.restarts <= this.failedLife) return;
    this.failedLife = failure.restarts;
    this.context.hurry();
  }

  heard(listing: Listing): void {
    if (this.over || !this.position) return;
    const { submission, index } = this.position;
    if (listing.cluster !== submission.cluster || listing.askedAt < submission.settledAt) return;
    const id = listing.idOf(submission.name);
    if (id !== undefined && id !== submission.id) submission.accepted(id);
    const row = listing.find(submission.name, submission.element(index));
    if (row && !hasEnded(row)) return this.inQueue(row, listing.askedAt);
    if (this.cancellation) return this.cancelled();
    if (submission.id !== undefined || this.claim !== "none") return this.gone(row, listing.askedAt);
    if (this.submissions >= MAX_SUBMISSIONS) return this.refused(this.unanswered);
    this.position = undefined;
    this.context.submit(this);
  }

  unheard(problem: string): void {
    if (!this.over && this.runningSince === undefined) this.show({ reason: problem });
  }

  private get id(): string | undefined {
    return this.position?.submission.jobId(this.position.index);
  }

  private cancel(): void {
    if (this.id) this.context.poller.cancel(this.position?.submission.cluster, this.id);
    this.context.hurry();
  }

  private followClaimant(): void {
    this.claim = "listed";
    this.reports.attempt("claim", () => {
      const claimant = this.files.claimant();
      if (!claimant) return;
      if (claimant.submission !== this.position?.submission.name)
        this.assign(this.context.submission(claimant.submission), claimant.index);
      this.claim = "read";
    });
  }

  private inQueue(row: QueueRow, askedAt: number): void {
    this.goneSince = undefined;
    if (this.cancellation && row.state !== "COMPLETING")
      this.context.poller.cancel(this.position?.submission.cluster, row.id);
    // An answer that was asked for before the start was seen may be older than the start.
    if (askedAt < (this.runningSince ?? 0)) return;
    const queued = QUEUED.test(row.state);
    const requeued = this.start && (queued || row.restarts > this.start.restarts);
    if (requeued) this.runningSince = undefined;
    if (this.runningSince !== undefined) return this.show({ node: row.node });
    const reason = !queued ? "starting" : row.reason === "None" ? "submitted" : row.reason;
    const requeues = Math.max(row.restarts, this.start && requeued ? this.start.restarts + 1 : 0);
    this.show({ node: queued ? null : row.node, reason, requeues });
  }

  private began(start: Start | undefined): void {
    if (!start || start.at === this.start?.at) return;
    this.start = start;
    this.programAt = undefined;
    this.runningSince = now();
    this.show({
      node: start.node,
      reason: null,
      requeues: Math.max(start.restarts, this.shown?.requeues ?? 0),
    });
    // The node's clock may be ahead of ours.
    this.listener.started(`${start.node}, job ${this.id ?? "?"}`, Math.min(start.at, now()));
  }

  private gone(row: QueueRow | undefined, askedAt: number): void {
    const log = this.position && logTail(this.position.submission.log(this.position.index));
    const state = row?.state ?? stateInLog(log);
    const failure = this.reports.read("failure");
    const unreadable = this.reports.unreadableOutcome;
    if (failure && !unreadable && !slurmsDoing(state) && failure.restarts >= (row?.restarts ?? 0))
      return this.deliver(failure);
    // A job that has published anything exits with 0, so after FAILED there is only its log to wait for.
    const explained =
      slurmsDoing(state) || (state === "FAILED" && (log || row?.reason === "JobLaunchFailure"));
    this.goneSince ??= askedAt;
    const wait = this.goneSince + this.context.lagMs - askedAt;
    if (wait > 0 && (unreadable || !explained || MAY_RETURN.test(row?.state ?? "")))
      return this.context.poller.askWithin(wait);
    if (unreadable) {
      // No retry: the task has run, and another job would run it again.
      const value = describe(new TaskFailed("lost_worker", unreadable.message));
      return this.end({ at: now(), thrown: true, value, fatal: true }, "unreadable");
    }
    if (failure) this.takeIn(failure);
    const subject = `The Slurm job ${this.id ?? this.position?.submission.name} of ${this.job.name} (${this.job.uid})`;
    this.fail(jobFailure(subject, state, this.claim !== "none", log));
  }

  private takeIn({ start, notes }: Report): void {
    this.began(start);
    this.reports.passOnPoints(this.listener.scope);
    for (const note of notes) {
      if (note.t === "program") this.noteProgram(note as ProgramEvent);
      else this.listener.scope.note(note);
    }
  }

  private noteProgram(program: ProgramEvent | undefined): void {
    // The file of an earlier life stays until this one has replaced it.
    if (!program || program.at === this.programAt || program.at < (this.start?.at ?? 0)) return;
    this.programAt = program.at;
    this.listener.scope.note({ ...program, at: Math.min(program.at, now()) } as ProgramEvent);
  }

  private deliver(report: Report): void {
    this.takeIn(report);
    this.end({ ...report.result, at: Math.min(report.result.at, now()) });
    if (report.result.unloadable) this.context.couldNotLoad(this, report.result.value);
  }

  private show(change: Partial<Placement>): void {
    const { shown } = this;
    const next = { node: null, reason: null, requeues: 0, ...shown, job: this.id ?? null, ...change };
    if (JSON.stringify(next) === JSON.stringify(shown)) return;
    this.shown = next;
    this.listener.placed?.(next);
  }

  private cancelled(): void {
    this.end({ at: now(), thrown: true, value: this.cancellation?.reason ?? null });
  }

  private fail(error: TaskFailed, fatal = false): void {
    // On a full disk a job can publish nothing, not even its failure.
    const value = describe(blameFullDisk(error, [this.files.runDir]));
    this.end({ at: now(), thrown: true, value, lost: error.code !== "submission", fatal });
  }

  private end(result: JobResult, ending?: JobEnding): void {
    if (this.over) return;
    this.over = true;
    this.context.ended(this, ending ?? (result.thrown || this.cancellation ? "failed" : "succeeded"));
    this.listener.ended(result);
  }
}
