import type { Encoded } from "../values/encoded.ts";
import { now } from "../clock.ts";
import type { Job, JobResult } from "./backend.ts";
import { CallWork } from "./call-work.ts";
import { TaskFailed } from "./errors.ts";
import { describe } from "./future.ts";
import { LocalScope } from "./local-scope.ts";
import { longTimeout } from "./long-timeout.ts";
import type { TaskRequest } from "./scope.ts";
import type { Lease, SlotRequest } from "./slots.ts";
import type { Station } from "./stations.ts";
import type { Submission } from "./work.ts";

/** A task: its wait for a slot, its attempts, and the waits between them. */
export class TaskWork extends CallWork<TaskRequest> implements SlotRequest {
  readonly kind = "task";
  private station: Station | undefined;
  private module: string | undefined;
  private timedOut: TaskFailed | undefined;
  private clearTimer: (() => void) | undefined;

  get cpus(): number {
    return this.station?.slotsFor(this.request) ?? 1;
  }

  granted(lease: Lease): void {
    if (this.scheduler.detain?.(this, () => this.station?.slots.request(this))) return lease.release();
    const { request, uid, name, arrivals, module } = this;
    const execution = ++this.executions;
    const scope = new LocalScope(this, { lease });
    const code = request.code && module !== undefined ? { ...request.code, module } : null;
    const { args, local, resources, timeoutMs } = request;
    const attempt = this.failures + 1;
    const job: Job = { type: "task", uid, name, attempt, execution, args, arrivals, code, local, resources };
    const executor = this.station?.executor;
    if (executor?.keepsTime) job.timeoutMs = timeoutMs;
    job.execution = this.executions = executor?.inherited?.(job) ?? execution;
    this.job = executor?.run(job, {
      scope,
      placed: (placement) => this.markPlaced(job.execution, placement),
      started: (worker, at) => {
        this.markStarted(job.execution, worker, lease, at);
        if (timeoutMs !== undefined && !executor.keepsTime)
          this.clearTimer = longTimeout(() => this.timeOut(), timeoutMs);
      },
      ended: (result) => {
        scope.close();
        this.attemptEnded(result);
        lease.release();
      },
    });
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
    const queue = (module?: string): void => {
      this.module = module;
      if (!this.over) station.slots.request(this);
    };
    if (station.executor.local || !request.code) return queue();
    scheduler.withModule(request.code.module, queue, (error) => this.fail(error));
  }

  protected stop(): void {
    this.clearTimer?.();
    if (this.job) return this.interrupt(this.abortError());
    this.conclude({ at: now(), thrown: true, value: null });
    // It may have been holding up the queue.
    queueMicrotask(() => this.station?.slots.pump());
  }

  private timeOut(): void {
    const message = `The ${this.title} took more than its ${this.request.timeoutMs} ms. Raise its timeoutMs if it needs longer.`;
    this.timedOut = new TaskFailed("timeout", message);
    this.interrupt(this.timedOut);
    this.cancelChildren();
  }

  private attemptEnded(ended: JobResult): void {
    this.jobEnded();
    this.clearTimer?.();
    const result = this.timedOut ? { at: ended.at, thrown: true, value: describe(this.timedOut) } : ended;
    this.timedOut = undefined;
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
    this.clearTimer = longTimeout(() => this.station?.slots.request(this), delay);
  }
}
