import { now } from "../../system/clock.ts";
import { longTimeout } from "../../system/long-timeout.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { Executor, Job, JobResult, ReadyTask, Runner, Slot } from "../backend.ts";
import { recordedRuntime, type CodeRef } from "../events.ts";
import { describe } from "../future.ts";
import type { Outcome, TaskRequest } from "../scope.ts";
import { Invocation, type CallWork } from "./invocation.ts";
import { TaskAttempt } from "./task-attempt.ts";
import type { CachedCall } from "./result-cache.ts";
import type { Ending, SubmitFields } from "./work-record.ts";
import { Work, type Blocker, type Identity } from "./work.ts";

/** A task: its place in its executor's queue, its attempts, and the waits between them. */
export class TaskWork extends Work implements CallWork, ReadyTask {
  readonly kind = "task";
  readonly invocation: Invocation;
  /** True while the run is asked whether it may take a cached result, which costs nothing. */
  fromCache = false;
  cached: CachedCall | undefined;
  /** As a worker finds it. */
  private code: CodeRef | null = null;
  private attempt: TaskAttempt | undefined;
  private clearRetryDelay: (() => void) | undefined;

  constructor(
    identity: Identity,
    readonly request: TaskRequest,
    dependencies: Work[],
  ) {
    super(identity);
    this.invocation = new Invocation(this, dependencies);
  }

  get executor(): Executor {
    return this.scheduler.backends.executor(this.request.backend);
  }

  get cpus(): number {
    return this.scheduler.backends.slotsFor(this.request);
  }

  override blockers(): Blocker[] {
    return [...super.blockers(), ...this.invocation.unfinishedDependencies()];
  }

  submission(): SubmitFields {
    const {
      args,
      code,
      command,
      parameters,
      version,
      backend = this.scheduler.backends.first,
    } = this.request;
    return {
      backend,
      args,
      version,
      parameters,
      dependencies: this.invocation.dependencyUids(),
      command,
      runtime: recordedRuntime(code),
    };
  }

  objection(): Error | undefined {
    return this.scheduler.backends.objection(this.request);
  }

  proceed(): void {
    const { code } = this.request;
    if (!code || (this.executor.local && code.runtime === "node")) return this.queue(null);
    const located = this.scheduler.modules.known(code);
    if (located) this.queue(located);
    else this.locate(code);
  }

  wasStopped(): boolean {
    return this.cancelled;
  }

  /** Gives it to its executor: at first, for a retry, and when the run no longer detains it. */
  requeue(): void {
    if (this.cached) this.cached.admit();
    else this.executor.submit(this);
  }

  /** Whether the run lets it end now. If not, it is requeued later. */
  mayTakeResult(): boolean {
    this.fromCache = true;
    const held = this.scheduler.detain?.(this) ?? false;
    this.fromCache = false;
    return !held;
  }

  override finish(outcome: Outcome, ending: Ending = {}): void {
    if (!this.record.finished) this.cached?.ended(outcome, ending.at);
    super.finish(outcome, ending);
  }

  nextJob(): Job {
    const { uid, name } = this.identity;
    const { args, local, resources, timeoutMs } = this.request;
    const { arrivals } = this.invocation;
    const { code } = this;
    const attempt = this.record.failures + 1;
    const execution = this.record.executions + 1;
    const cached = this.cached && this.request.command;
    // oxfmt-ignore
    return { type: "task", uid, name, attempt, execution, args, arrivals, code, local, resources, timeoutMs, cached };
  }

  detained(): boolean {
    if (this.cached && !this.cached.mayStart()) return true;
    const held = this.scheduler.detain?.(this) ?? false;
    if (held) this.cached?.yield();
    return held;
  }

  dispatch(job: Job, slot: Slot, runner: Runner): void {
    this.record.executions = job.execution;
    if (this.executor.durable) this.scheduler.secure();
    this.attempt = new TaskAttempt(this, job.execution, slot);
    this.attempt.run(job, runner);
  }

  returned(): void {
    const { attempt } = this;
    this.attempt = undefined;
    this.record.executions--;
    this.cached?.yield();
    attempt?.returned();
    if (this.cancelled) this.stop();
  }

  attemptEnded(result: JobResult): void {
    const { record, invocation } = this;
    this.attempt = undefined;
    if (!result.thrown || this.cancelled) return invocation.conclude(result);
    const { retry, retryOn } = this.request;
    record.failures++;
    if (retry) record.spent++;
    if (!retry || record.spent >= retry.maxAttempts || result.fatal) return invocation.conclude(result);
    if (retryOn) this.retryIf(retryOn, result);
    else this.retry(result);
  }

  protected stop(): void {
    if (this.attempt) return this.attempt.cancel(this.abortError());
    this.clearRetryDelay?.();
    this.invocation.conclude({ at: now(), thrown: true, value: null });
    queueMicrotask(() => this.scheduler.backends.find(this.request.backend)?.dropCancelled());
  }

  private locate(code: CodeRef): void {
    this.scheduler.modules.locate(
      code,
      (located) => this.queue(located),
      (error) => this.fail(error),
    );
  }

  private queue(code: CodeRef | null): void {
    this.code = code;
    if (this.record.finished) return;
    if (this.request.cache) this.cached = this.scheduler.cache?.open(this);
    this.requeue();
  }

  private retryIf(retryOn: NonNullable<TaskRequest["retryOn"]>, result: JobResult): void {
    const { invocation } = this;
    new Promise<boolean>((resolve) => resolve(retryOn(result.value))).then(
      (again) => this.cancelled || (again ? this.retry(result) : invocation.conclude(result)),
      (cause: unknown) =>
        this.cancelled || invocation.conclude({ ...result, value: this.badPredicate(cause) }),
    );
  }

  private badPredicate(cause: unknown): Encoded {
    return describe(new Error(`The retry.on of the ${this.title} threw, so it was not retried.`, { cause }));
  }

  private retry({ at, value }: JobResult): void {
    const { delayMs = 0, factor = 1, jitter = 0 } = this.request.retry ?? {};
    const delay = delayMs * factor ** (this.record.spent - 1) * (1 + jitter * Math.random());
    this.scheduler.record({ t: "retry", at, uid: this.uid, error: value, delayMs: delay });
    this.result.become("pending");
    this.cached?.yield();
    // The next attempt makes those calls again, and may look at them.
    this.children.takeUnseenFailure();
    this.clearRetryDelay = longTimeout(() => this.requeue(), delay);
  }
}
