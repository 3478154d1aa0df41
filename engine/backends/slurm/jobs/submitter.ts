import { setImmediate as nextTurn } from "node:timers/promises";
import { now } from "../../../system/clock.ts";
import { messageOf } from "../../../flow/errors.ts";
import { clusterIn } from "../client/client.ts";
import { requestArgs, type JobsOptions } from "../client/options.ts";
import { Refusal } from "../client/refusals.ts";
import { limitReason, SubmitLimit } from "../client/submit-limit.ts";
import type { SlurmJob } from "./slurm-job.ts";

/** Slurm's default MaxArraySize allows this many. */
const MAX_ARRAY = 1000;
/** Tasks that come this close together are one burst. */
export const GATHER_MS = 50;

interface Target {
  /** How many jobs the backend has, submitted or not. */
  count(): number;
  /** One call of sbatch. If it throws, Slurm has none of the jobs. */
  submitArray(jobs: SlurmJob[], args: string[]): Promise<void>;
}

/**
 * Decides when jobs go to Slurm, and how many in one array. sbatch does not say how much room a limit leaves, so an
 * array that is refused is halved, one that is taken is doubled, and when one job is refused all wait, in their order.
 */
export class Submitter {
  private readonly limit: SubmitLimit;
  /** With the arguments that each is to be submitted with, as JSON. */
  private readonly waiting = new Map<SlurmJob, string>();
  private maxArray = MAX_ARRAY;
  private size = MAX_ARRAY;
  /** Why jobs wait, from a refusal until none is left waiting. */
  private reason: string | undefined;
  private submitting = false;
  /** An array has been refused in this round, so a larger one would be too. */
  private shrinking = false;
  private lastSubmission = 0;
  private due = Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: JobsOptions,
    private readonly target: Target,
  ) {
    this.limit = new SubmitLimit(options);
  }

  add(job: SlurmJob): void {
    this.waiting.set(job, JSON.stringify(requestArgs(this.options, job.job.resources)));
    if (this.reason !== undefined) job.waitFor(this.reason);
    else if (!this.submitting && this.due === Infinity) this.submitWithin(this.pause());
  }

  /** A job has ended. If Slurm had it, that has made room. */
  ended(job: SlurmJob): void {
    if (this.waiting.delete(job) && this.waiting.size === 0) this.close();
    if (this.reason === undefined || !job.position) return;
    this.size = Math.min(this.size + 1, this.maxArray);
    this.limit.accepted();
    if (!this.submitting) this.submitWithin(this.pause());
  }

  close(): void {
    clearTimeout(this.timer);
    this.due = Infinity;
    this.reason = undefined;
  }

  /** The more jobs Slurm has of us already, the longer new ones can wait to share an array. */
  private pause(): number {
    const pause = Math.min(GATHER_MS * (this.target.count() - 1), 5000);
    return Math.max(GATHER_MS, this.lastSubmission + pause - now());
  }

  private submitWithin(ms: number, since = now()): void {
    if (now() + ms >= this.due) return;
    clearTimeout(this.timer);
    this.due = now() + ms;
    const count = this.waiting.size;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      if (this.waiting.size > count && now() - since < 1000) this.submitWithin(GATHER_MS, since);
      else void this.submitWaiting();
    }, ms);
  }

  private async submitWaiting(): Promise<void> {
    this.submitting = true;
    this.shrinking = false;
    const gathered = [...this.waiting.keys()];
    // The journal writes once a turn, and must name a task before Slurm has its job.
    await nextTurn();
    let waitMs: number | undefined;
    for (let jobs = this.nextArray(gathered); jobs.length > 0; jobs = this.nextArray(gathered)) {
      waitMs = await this.submit(jobs);
      if (waitMs !== undefined) break;
    }
    this.lastSubmission = now();
    this.submitting = false;
    if (waitMs === undefined) this.reason = undefined;
    if (this.waiting.size > 0) this.submitWithin(Math.max(waitMs ?? 0, this.pause()));
    else this.close();
  }

  /** The job that has waited longest, and those that ask for the same. */
  private nextArray(gathered: SlurmJob[]): SlurmJob[] {
    // A submission that seemed lost may have turned up and taken one.
    for (const job of gathered) if (job.position) this.waiting.delete(job);
    const left = gathered.filter((job) => this.waiting.has(job));
    const request = left[0] && this.waiting.get(left[0]);
    return left.filter((job) => this.waiting.get(job) === request).slice(0, this.size);
  }

  /** Gives how long to wait, if Slurm has room for none. */
  private async submit(jobs: SlurmJob[]): Promise<number | undefined> {
    const args = JSON.parse(this.waiting.get(jobs[0] as SlurmJob) as string) as string[];
    try {
      await this.target.submitArray(jobs, args);
    } catch (error) {
      return this.refused(jobs, args, error);
    }
    for (const job of jobs) this.waiting.delete(job);
    this.limit.accepted();
    if (!this.shrinking) this.size = Math.min(this.size * 2, this.maxArray);
    return undefined;
  }

  private async refused(jobs: SlurmJob[], args: string[], error: unknown): Promise<number | undefined> {
    const { limit, arrayTooLarge }: Partial<Refusal> = error instanceof Refusal ? error : {};
    if (jobs.length > 1 && (arrayTooLarge || limit !== undefined)) {
      this.size = Math.floor(jobs.length / 2);
      this.shrinking = true;
      if (arrayTooLarge) this.maxArray = this.size;
      return undefined;
    }
    if (limit === undefined) {
      for (const job of jobs) job.refused(messageOf(error));
      return undefined;
    }
    this.size = 1;
    this.reason = limitReason(limit);
    for (const job of this.waiting.keys()) job.waitFor(this.reason);
    try {
      return await this.limit.refused(limit, clusterIn(args));
    } catch (stands) {
      // No retry, which would only wait as long again.
      for (const job of this.waiting.keys()) job.refused(messageOf(stands), true);
      return undefined;
    }
  }
}
