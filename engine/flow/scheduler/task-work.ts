import type { Encoded } from "../../values/encoded.ts";
import { now } from "../../system/clock.ts";
import { awakeTimeout } from "../../system/awake-clock.ts";
import type { Job, JobListener, JobResult, RunningJob } from "../backend.ts";
import { CallWork } from "./call-work.ts";
import { isLight } from "./convoy.ts";
import { timeoutError, type TaskFailed } from "../errors.ts";
import type { CodeRef, Placement } from "../events.ts";
import { describe } from "../future.ts";
import { longTimeout } from "../../system/long-timeout.ts";
import type { TaskRequest } from "../scope.ts";
import type { Lease, SlotRequest } from "./slots.ts";
import type { Station } from "./open-backends.ts";
import { TaskListener } from "./task-listener.ts";
import type { Submission } from "./work.ts";

/** A task: its wait for a slot, its attempts, and the waits between them. */
export class TaskWork extends CallWork<TaskRequest> implements SlotRequest {
  readonly kind = "task";
  private station: Station | undefined;
  /** As a worker finds it. */
  private code: CodeRef | null = null;
  private aboard = false;
  private dispatched = false;
  private timedOut: { error: TaskFailed; at: number; limitMs: number } | undefined;
  private clearTimer: (() => void) | undefined;

  get cpus(): number {
    return this.station?.slotsFor(this.request) ?? 1;
  }

  /** The name of its function, whatever `with` has called the task. */
  get routine(): string {
    return this.request.code?.name ?? "";
  }

  granted(lease: Lease): void {
    if (this.detained()) return lease.release();
    const { executor } = this.station as Station;
    const job = this.nextJob();
    if (executor.keepsTime) job.timeoutMs = this.request.timeoutMs;
    job.execution = this.executions = executor.inherited?.(job) ?? job.execution;
    // Its job can outlive this machine, and a resume must then know the task.
    if (executor.inherited) this.scheduler.secure();
    this.dispatched = true;
    this.scheduler.starts.addDispatched();
    const convoy = executor.leads ? this.scheduler.starts.behind(this, job, lease) : undefined;
    this.job = executor.run(job, new TaskListener(this, job.execution, lease), convoy);
  }

  /** Whether the run holds it back. It is then let go by `requeue`. */
  detained(): boolean {
    return this.scheduler.detain?.(this) ?? false;
  }

  requeue(): void {
    this.station?.slots.request(this);
  }

  canFollow({ code }: Job): boolean {
    return code?.module === this.code?.module && isLight(this.request.args, this.arrivals);
  }

  /** From here until `follow` or `alight`, a worker may have started it. */
  board(): Job {
    this.aboard = true;
    return this.nextJob();
  }

  follow(job: Job, lease: Lease, running: RunningJob): JobListener {
    this.aboard = false;
    this.executions = job.execution;
    this.job = running;
    if (this.cancelled) this.interrupt(this.abortError());
    return new TaskListener(this, job.execution, lease);
  }

  /** True if it still wants a slot. */
  alight(): boolean {
    this.aboard = false;
    if (this.cancelled) this.stop();
    return !this.cancelled;
  }

  protected submission(): Submission {
    const { args, command, backend = this.scheduler.stations.first } = this.request;
    return { backend, args, dependencies: this.dependencyUids(), command };
  }

  protected objection(): Error | undefined {
    return this.scheduler.stations.objection(this.request);
  }

  protected proceed(): void {
    const { scheduler, request } = this;
    const station = (this.station = scheduler.stations.get(request.backend));
    if (station.executor.local || !request.code) return this.queue();
    const code = scheduler.located.get(request.code);
    if (code) return this.queue(code);
    this.locate(request.code);
  }

  private locate(own: CodeRef): void {
    const { scheduler } = this;
    const found = (module: string): void => {
      const code = scheduler.located.get(own) ?? { ...own, module };
      scheduler.located.set(own, code);
      this.queue(code);
    };
    scheduler.withModule(own.module, found, (error) => this.fail(error));
  }

  private queue(code: CodeRef | null = null): void {
    this.code = code;
    if (!this.over) this.requeue();
  }

  protected stop(): void {
    this.clearTimer?.();
    if (this.aboard) return;
    if (this.job) return this.interrupt(this.abortError());
    this.conclude({ at: now(), thrown: true, value: null });
    // It may have been holding up the queue.
    queueMicrotask(() => this.station?.slots.pump());
  }

  private nextJob(): Job {
    const { request, uid, name, arrivals, code } = this;
    const { args, local, resources } = request;
    const attempt = this.failures + 1;
    const execution = this.executions + 1;
    return { type: "task", uid, name, attempt, execution, args, arrivals, code, local, resources };
  }

  /** A pause does not wait for a cluster's queue. */
  attemptPlaced(execution: number, placement: Placement): void {
    this.markPlaced(execution, placement);
    if (placement.reason !== null) this.endDispatch();
  }

  private endDispatch(): void {
    if (this.dispatched) this.scheduler.starts.removeDispatched();
    this.dispatched = false;
  }

  attemptStarted(execution: number, worker: string, lease: Lease, at: number | undefined): void {
    const { command, timeoutMs } = this.request;
    this.markStarted(execution, worker, lease, at);
    this.endDispatch();
    // Else a resume could give the same folder to the next execution, with this one's outputs in it.
    if (command) this.scheduler.recorder.flush();
    if (timeoutMs !== undefined && !this.cancelled && !this.station?.executor.keepsTime)
      this.clearTimer = awakeTimeout(this.timeOut.bind(this, timeoutMs), timeoutMs);
  }

  private timeOut(timeoutMs: number, frozenMs: number): void {
    this.timedOut = { error: timeoutError(this.title, timeoutMs), at: now(), limitMs: timeoutMs + frozenMs };
    this.interrupt(this.timedOut.error);
    this.cancelChildren();
  }

  /** When this thread has been busy, the timer fires ahead of a result that came in time. */
  private afterTimeout(ended: JobResult): JobResult {
    const { timedOut } = this;
    this.timedOut = undefined;
    if (!timedOut || (ended.at < timedOut.at && (ended.took ?? Infinity) <= timedOut.limitMs)) return ended;
    return { at: ended.at, thrown: true, value: describe(timedOut.error) };
  }

  attemptEnded(ended: JobResult): void {
    this.scheduler.starts.measured(this, ended.took);
    this.endDispatch();
    this.jobEnded();
    this.clearTimer?.();
    const result = this.timedOut ? this.afterTimeout(ended) : ended;
    if (!result.thrown || this.cancelled) return this.conclude(result);
    const { retry, retryOn } = this.request;
    this.failures++;
    if (!retry || ++this.spent >= retry.maxAttempts || result.hopeless) return this.conclude(result);
    if (!retryOn) return this.retry(result);
    new Promise<boolean>((resolve) => resolve(retryOn(result.value))).then(
      (again) => this.cancelled || (again ? this.retry(result) : this.conclude(result)),
      (cause: unknown) => this.cancelled || this.conclude({ ...result, value: this.badPredicate(cause) }),
    );
  }

  private badPredicate(cause: unknown): Encoded {
    return describe(new Error(`The retry.on of the ${this.title} threw, so it was not retried.`, { cause }));
  }

  private retry({ at, value }: JobResult): void {
    const { delayMs = 0, factor = 1, jitter = 0 } = this.request.retry ?? {};
    const delay = delayMs * factor ** (this.spent - 1) * (1 + jitter * Math.random());
    this.scheduler.record({ t: "retry", at, uid: this.uid, error: value, delayMs: delay });
    this.become("pending");
    // The next attempt makes those calls again, and may look at them.
    this.unseenFailure();
    this.clearTimer = longTimeout(() => this.requeue(), delay);
  }
}
