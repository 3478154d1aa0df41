import type { Fence } from "../../system/fence.ts";
import type { Job, JobResult } from "../../flow/backend.ts";
import type { Encoded } from "../../values/encoded.ts";
import { onOwnClock } from "../protocol/batch-deadline.ts";
import { unpackFollowers } from "../protocol/followers.ts";
import { Attempt, type JobRunner } from "./invoker.ts";
import type { FromWorker, ToWorker } from "../protocol/messages.ts";
import { RemoteScope, type RemoteScopes } from "./remote-scope.ts";
import { endPrograms } from "../os/task-programs.ts";

/** `sent` is called once the message has left this thread, so that no blocking task can hold it up. */
export type Send = (message: FromWorker, sent?: () => void) => void;

/** A worker's work on one message: a job, and as many of its followers as it may still begin. */
export class Shift {
  private job: number;
  private attempt: Attempt | undefined;
  private began: number;
  private deadline: number;
  private readonly followers: Job[];
  private readonly submitted: number;
  private readonly isTask: boolean;

  constructor(
    private readonly runner: JobRunner,
    private readonly scopes: RemoteScopes,
    private readonly workDir: string,
    private readonly fence: Fence,
    private readonly send: Send,
    { job, work, convoy }: Extract<ToWorker, { t: "job" }>,
  ) {
    this.job = job;
    this.deadline = convoy ? onOwnClock(convoy.deadline) : -Infinity;
    this.followers = convoy ? unpackFollowers(convoy.jobs, work).reverse() : [];
    this.submitted = scopes.submitted;
    this.isTask = work.type === "task";
    this.began = performance.now();
  }

  perform(work: Job): void {
    // No result is owed: the scheduler is about to learn the same, and to end this worker.
    if (this.fence.replaced) return;
    const attempt = new Attempt(work, this.workDir);
    this.attempt = attempt;
    const outcome = this.runner.run(work, new RemoteScope(this.scopes, this.job, work.uid), attempt);
    if (outcome instanceof Promise)
      void outcome.then((result) => this.attempt === attempt && this.report(result));
    else this.report(outcome);
  }

  abort(job: number, reason: unknown): void {
    if (job === this.job && this.attempt) Attempt.abort(this.attempt, reason);
  }

  giveUp(job: number, reason: Encoded): void {
    if (job !== this.job || !this.attempt) return;
    Attempt.markOver(this.attempt);
    void endPrograms(this.attempt);
    this.report(this.runner.giveUp(reason));
  }

  /** After a crash the worker's results are no longer heard, so what it began would be run again. */
  halt(): void {
    this.deadline = -Infinity;
  }

  private report(result: JobResult): void {
    const { job } = this;
    const time = performance.now();
    if (this.isTask) Attempt.markOver(this.attempt as Attempt);
    this.attempt = undefined;
    // One that has started work may have lent its slot, which is then not its to pass on.
    const took = this.scopes.submitted === this.submitted ? time - this.began : undefined;
    const followed = took !== undefined && this.followers.length > 0 && time < this.deadline;
    if (followed && !result.thrown) this.send([result.at, took, result.value], this.goOn);
    else
      this.send(
        { t: "result", job, result: { ...result, took, followed } },
        followed ? this.goOn : undefined,
      );
  }

  private readonly goOn = (): void => {
    this.job++;
    this.began = performance.now();
    if (this.began < this.deadline) this.perform(this.followers.pop() as Job);
    else this.send({ t: "declined", job: this.job });
  };
}
