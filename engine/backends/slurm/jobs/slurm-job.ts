import { now } from "../../../system/clock.ts";
import type { Fence } from "../../../system/fence.ts";
import type { Job, JobListener, JobResult, RunningJob } from "../../../flow/backend.ts";
import { TaskFailed } from "../../../flow/errors.ts";
import type { Placement } from "../../../flow/events.ts";
import { describe } from "../../../flow/future.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { blameFullDisk } from "../../os/full-disk.ts";
import type { AttemptFiles, Report, Start } from "./attempt-files.ts";
import type { Batch } from "../client/submission.ts";
import { hasEnded, type QueueRow } from "../client/client.ts";
import { jobFailure, logTail, slurmsDoing, stateInLog } from "../client/endings.ts";
import type { Listing, Poller } from "../client/poller.ts";

const MAX_SUBMISSIONS = 3;
const QUEUED = /^(PENDING|REQUEUE.*|RESV_DEL_HOLD|SPECIAL_EXIT)$/;
/** Slurm passes through these on its way to a requeue. */
const MAY_RETURN = /^(PREEMPTED|NODE_FAIL)$/;

/** What a job needs of its executor. */
export interface Desk {
  readonly poller: Poller;
  readonly lagMs: number;
  readonly fence: Fence;
  batch(name: string): Batch;
  hurry(): void;
  submit(job: BatchJob): void;
  ended(job: BatchJob, succeeded: boolean): void;
}

/** One attempt as a batch job. Its files say what the task did, and squeue what Slurm did to it. */
export class BatchJob implements RunningJob {
  seat: { batch: Batch; index: number } | undefined;
  /** What sbatch last said, when it gave no id. */
  unanswered = "";
  over = false;
  private shown: Placement | undefined;
  private start: Start | undefined;
  /** When the start of its present life was seen; undefined while it is queued. */
  private runningSince: number | undefined;
  private claimed = false;
  private failedLife = -1;
  private submissions = 0;
  private goneSince: number | undefined;
  private cancellation: { reason: Encoded } | undefined;

  constructor(
    readonly job: Job,
    readonly files: AttemptFiles,
    private readonly listener: JobListener,
    private readonly desk: Desk,
  ) {}

  seated(batch: Batch, index: number): void {
    this.seat = { batch, index };
  }

  /** After each answer of sbatch, and on being taken over. */
  submitted(): void {
    if (this.over) return;
    this.submissions++;
    this.show(this.runningSince === undefined ? { reason: this.id ? "submitted" : "not confirmed" } : {});
    if (this.cancellation) this.cancel();
  }

  refused(problem: string): void {
    const { name, uid } = this.job;
    this.fail(new TaskFailed("submission", `Slurm did not take the job of ${name} (${uid}): ${problem}`));
  }

  abort(reason: Encoded): void {
    if (this.over || this.cancellation) return;
    this.cancellation = { reason };
    // A new owner takes the job over, so one that was replaced only lets go of it.
    if (!this.seat || this.desk.fence.replaced) return queueMicrotask(() => this.cancelled());
    try {
      this.files.write("withdrawn", true);
    } catch {
      // On a full disk it must still be cancelled.
    }
    this.cancel();
  }

  /** The job ends its task by force itself, and Slurm ends the job. */
  kill(): void {}

  /** Reads what the job has published. */
  look(listed: Set<string>): void {
    const { files } = this;
    if (this.over) return;
    if (!this.claimed && files.among(listed, "claim")) this.followClaimant();
    if (this.runningSince === undefined && files.among(listed, "start")) this.began(files.read("start"));
    if (files.among(listed, "metrics")) this.passOnPoints();
    const report = files.among(listed, "result") ? files.read("result") : undefined;
    if (report) return this.deliver(report);
    const failure = files.among(listed, "failure") ? files.read("failure") : undefined;
    if (!failure || failure.restarts <= this.failedLife) return;
    this.failedLife = failure.restarts;
    this.desk.hurry();
  }

  heard(listing: Listing): void {
    if (this.over || !this.seat) return;
    const { batch, index } = this.seat;
    if (listing.cluster !== batch.cluster || listing.askedAt < batch.settledAt) return;
    const id = listing.idOf(batch.name);
    if (id !== undefined && id !== batch.id) batch.accepted(id);
    const row = listing.find(batch.name, batch.element(index));
    if (row && !hasEnded(row)) return this.inQueue(row, listing.askedAt);
    if (this.cancellation) return this.cancelled();
    if (batch.id !== undefined || this.claimed) return this.gone(row, listing.askedAt);
    if (this.submissions >= MAX_SUBMISSIONS) return this.refused(this.unanswered);
    this.seat = undefined;
    this.desk.submit(this);
  }

  unheard(problem: string): void {
    if (!this.over && this.runningSince === undefined) this.show({ reason: problem });
  }

  private get id(): string | undefined {
    return this.seat?.batch.jobId(this.seat.index);
  }

  private cancel(): void {
    if (this.id) this.desk.poller.cancel(this.seat?.batch.cluster, this.id);
    this.desk.hurry();
  }

  private followClaimant(): void {
    const seat = this.files.claimant();
    if (!seat) return;
    this.claimed = true;
    if (seat.batch !== this.seat?.batch.name) this.seated(this.desk.batch(seat.batch), seat.index);
  }

  private inQueue(row: QueueRow, askedAt: number): void {
    this.goneSince = undefined;
    if (this.cancellation && row.state !== "COMPLETING")
      this.desk.poller.cancel(this.seat?.batch.cluster, row.id);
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
    const log = this.seat && logTail(this.seat.batch.log(this.seat.index));
    const state = row?.state ?? stateInLog(log);
    const failure = this.files.read("failure");
    if (failure && !slurmsDoing(state) && failure.restarts >= (row?.restarts ?? 0))
      return this.deliver(failure);
    // A job that has published anything exits with 0, so after FAILED there is only its log to wait for.
    const explained =
      slurmsDoing(state) || (state === "FAILED" && (log || row?.reason === "JobLaunchFailure"));
    const wait = (this.goneSince ??= askedAt) + this.desk.lagMs - askedAt;
    if (wait > 0 && (!explained || MAY_RETURN.test(row?.state ?? "")))
      return this.desk.poller.askWithin(wait);
    if (failure) this.takeIn(failure);
    const subject = `The Slurm job ${this.id ?? this.seat?.batch.name} of ${this.job.name} (${this.job.uid})`;
    this.fail(jobFailure(subject, state, this.claimed, log));
  }

  private passOnPoints(): void {
    for (const point of this.files.newPoints()) this.listener.scope.metric(...point);
  }

  private takeIn({ start, notes }: Report): void {
    this.began(start);
    this.passOnPoints();
    for (const note of notes) this.listener.scope.note(note);
  }

  private deliver(report: Report): void {
    this.takeIn(report);
    this.end({ ...report.result, at: Math.min(report.result.at, now()) });
  }

  private show(change: Partial<Placement>): void {
    const { shown } = this;
    const next = { node: null, reason: null, requeues: 0, ...shown, job: this.id ?? null, ...change };
    if (JSON.stringify(next) === JSON.stringify(shown)) return;
    this.listener.placed?.((this.shown = next));
  }

  private cancelled(): void {
    this.end({ at: now(), thrown: true, value: this.cancellation?.reason ?? null });
  }

  private fail(error: TaskFailed): void {
    // On a full disk a job can publish nothing, not even its failure.
    const value = describe(blameFullDisk(error, [this.files.runDir]));
    this.end({ at: now(), thrown: true, value, lost: error.code !== "submission" });
  }

  private end(result: JobResult): void {
    if (this.over) return;
    this.over = true;
    this.desk.ended(this, !result.thrown && !this.cancellation);
    this.listener.ended(result);
  }
}
