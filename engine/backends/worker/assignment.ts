import type { JobResult } from "../../flow/backend.ts";
import type { Fence } from "../../system/fence.ts";
import type { Encoded } from "../../values/encoded.ts";
import { endPrograms } from "../os/task-programs.ts";
import { onOwnClock } from "../protocol/batch-deadline.ts";
import { fromRow } from "../protocol/batch-rows.ts";
import type { StateSender } from "../protocol/agent-states.ts";
import type { FromWorker, JobMessage, PortableJob } from "../protocol/messages.ts";
import { Attempt, type Invoker } from "./invoker.ts";
import { RemoteScope, type RemoteScopes } from "./remote-scope.ts";

/** `sent` is called once the message has left this thread, so that no blocking task can hold it up. */
export type Send = (message: FromWorker, sent?: () => void) => void;

/** What a worker has from the engine's `hello` on. */
export interface WorkerSession {
  invoker: Invoker;
  scopes: RemoteScopes;
  workDir: string;
  fence: Fence;
  states: StateSender;
  send: Send;
}

/** A worker's work on one `job` message: the job, and as much of its batch as may still begin. */
export class Assignment {
  private job: number;
  private attempt: Attempt | undefined;
  private began = performance.now();
  private deadline: number;
  /** The next is last. */
  private readonly waiting: PortableJob[];
  private readonly submittedBefore: number;
  private readonly isTask: boolean;

  constructor(
    private readonly session: WorkerSession,
    { job, work, batch }: JobMessage,
  ) {
    this.job = job;
    this.deadline = batch ? onOwnClock(batch.deadline) : -Infinity;
    this.waiting = batch?.jobs.map((row) => fromRow(row, work)).reverse() ?? [];
    this.submittedBefore = session.scopes.submitted;
    this.isTask = work.type === "task";
  }

  perform(work: PortableJob): void {
    const { fence, invoker, scopes, workDir } = this.session;
    // No result is owed: the scheduler is about to learn the same, and to end this worker.
    if (fence.replaced) return;
    const attempt = new Attempt(work, workDir);
    this.attempt = attempt;
    const outcome = invoker.run(work, new RemoteScope(scopes, this.job, work.uid), attempt);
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
    this.report(this.session.invoker.giveUp(reason));
  }

  /** After a crash the worker's results are no longer heard, so what it began would be run again. */
  halt(): void {
    this.deadline = -Infinity;
  }

  private report(result: JobResult): void {
    const { scopes, states, send } = this.session;
    const time = performance.now();
    if (this.isTask) Attempt.markOver(this.attempt as Attempt);
    this.attempt = undefined;
    // A task that has started work may have lent its slot, which is then not its to pass on.
    const alone = scopes.submitted === this.submittedBefore;
    const took = time - this.began;
    if (alone) result.took = took;
    const next = alone && this.waiting.length > 0 && time < this.deadline;
    if (next && !result.thrown) send([result.at, took, result.value], this.goOn);
    else
      send({ t: "result", job: this.job, result: states.pack(result), next }, next ? this.goOn : undefined);
  }

  private readonly goOn = (): void => {
    this.job++;
    this.began = performance.now();
    if (this.began < this.deadline) this.perform(this.waiting.pop() as PortableJob);
    else this.session.send({ t: "declined", job: this.job });
  };
}
