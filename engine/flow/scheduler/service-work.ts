import Denque from "denque";
import { now } from "../../system/clock.ts";
import { UNDEFINED, type Encoded } from "../../values/encoded.ts";
import type { ActionWork } from "./action-work.ts";
import { awakeTimeout } from "../../system/awake-clock.ts";
import type { AgentWorker, Job, JobResult, Suspendable } from "../backend.ts";
import { Invocation, type CallWork } from "./invocation.ts";
import { JobControl } from "./job-control.ts";
import { AbortError, TaskFailed } from "../errors.ts";
import { recordedRuntime, type CodeRef } from "../events.ts";
import { describe, unpack } from "../future.ts";
import { LocalScope } from "./local-scope.ts";
import { Loops } from "./loops.ts";
import type { Outcome, ServiceRequest } from "../scope.ts";
import type { SubmitFields } from "./work-record.ts";
import type { Tick } from "./tick.ts";
import { Work, type Blocker, type Identity } from "./work.ts";

type Phase = "waiting" | "starting" | "serving" | "suspending" | "stopping";

/** How long a cancelled run waits for an agent to start again, which it does only to shut down. */
const MAX_RESTART_MS = 10_000;

/** An agent's life: start-up, its actions and ticks, a restart when its worker is lost, and shutdown. */
export class ServiceWork extends Work implements CallWork, Suspendable {
  readonly kind = "service";
  readonly invocation: Invocation;
  readonly loops = new Loops(this, () => this.advance());
  /** As of the last action or tick that ended. */
  agentState: Encoded | undefined;
  /** For one that is revived from the record, which has its arguments' futures only as values. */
  recordedArrivals: Encoded[] | undefined;
  /** The uid of the work that launched it. */
  caller: string | null | undefined;
  /** Its `onShutdown` has been called. */
  retired = false;
  private phase: Phase = "waiting";
  private worker: AgentWorker | undefined;
  /** As a worker finds it. */
  private code: CodeRef | null = null;
  private readonly control = new JobControl();
  private readonly queue = new Denque<ActionWork>();
  private current: ActionWork | undefined;
  private closing = false;
  private hurried = false;
  /** It has started, and has an `onShutdown` to run. */
  private needsShutdown = false;
  /** An action of it was given up and may still be running, so it takes no other. */
  private givenUp = false;
  /** The instance that is running has a state that a replay has discarded. */
  private outdated = false;
  /** It is ending for that reason, which calls wait to be told. */
  private loopFailed = false;
  /** Its backend has its worker back, and nothing was lost by that. */
  private suspended = false;
  private clearRestartLimit: (() => void) | undefined;

  constructor(
    identity: Identity,
    readonly request: ServiceRequest,
    dependencies: Work[],
  ) {
    super(identity);
    this.invocation = new Invocation(this, dependencies);
  }

  override get stands(): boolean {
    return true;
  }

  /** What a queued action has to wait for. */
  get busyWith(): Blocker | undefined {
    return this.phase === "serving" ? (this.current ?? this.loops.current) : this;
  }

  get idle(): boolean {
    return !this.busyWith && this.queue.isEmpty() && !this.children.busy && !this.closing && !this.givenUp;
  }

  override blockers(): Blocker[] {
    return [...super.blockers(), ...this.invocation.unfinishedDependencies()];
  }

  enqueue(action: ActionWork): void {
    if (this.outcome || (this.phase === "stopping" && !this.loopFailed)) return action.refuse(this);
    this.queue.push(action);
    this.advance();
  }

  /** Goes back to an earlier state. Its other fields may have been built from the later one, so it starts again. */
  restore(state: Encoded | undefined): void {
    this.agentState = state;
    this.outdated = this.phase !== "waiting";
    this.loops.current?.cancelAfterGrace();
    this.advance();
  }

  async suspend(reason: string): Promise<void> {
    const { worker, uid } = this;
    if (!this.idle || !worker) return;
    if (worker.alive === false) return worker.close();
    this.phase = "suspending";
    const { at, agentState, thrown, value } = await new Promise<JobResult>((resolve) =>
      this.runShutdown(worker, resolve),
    );
    // Also what a timer has changed since the last action.
    if (agentState !== undefined && !this.outdated) {
      this.agentState = agentState;
      this.scheduler.record({ t: "ready", at, uid, agentState });
    }
    if (thrown) this.scheduler.record({ t: "retry", at, uid, error: value });
    await worker.close();
    this.markPlaced(this.record.executions, { job: null, node: null, reason, requeues: 0 });
    this.needsShutdown = false;
    this.suspended = true;
    this.phase = "serving";
    this.advance();
  }

  /** Lets the queue drain, then runs `onShutdown`. */
  shutDown(): Promise<Outcome> {
    this.closing = true;
    return new Promise((resolve) => {
      // Not `watch`, by which a failure would count as seen.
      this.result.listen(resolve);
      this.advance();
    });
  }

  /** For a cancelled run: from here on, whatever the agent is doing has the grace period to end. */
  hurry(): void {
    if (this.hurried) return;
    this.hurried = true;
    if (this.phase === "waiting") return this.cancel();
    if (this.phase === "starting" && this.needsShutdown) return this.limitRestart();
    if (this.phase === "starting") this.children.cancel();
    this.control.interrupt(new AbortError("The run was cancelled."));
    this.loops.current?.cancel();
    this.current?.abort();
    this.current?.limit(this.needsShutdown);
  }

  submission(): SubmitFields {
    const { args, code, gpus, backend = this.scheduler.backends.first } = this.request;
    const runtime = recordedRuntime(code);
    const agent = code ? { file: this.scheduler.code.sourceOf(code), name: code.name, gpus } : undefined;
    return {
      backend,
      args,
      agent,
      runtime,
      caller: this.caller,
      dependencies: this.invocation.dependencyUids(),
    };
  }

  objection(): Error | undefined {
    return this.scheduler.backends.objection(this.request);
  }

  proceed(): void {
    const { code, local } = this.request;
    const start = (located: CodeRef | null): void => {
      this.code = located;
      if (!this.record.finished) this.startUp();
    };
    if (!code || (local && this.scheduler.backends.executor(this.request.backend).local)) return start(null);
    this.scheduler.modules.locate(code, start, (error) => this.fail(error));
  }

  protected stop(): void {
    if (this.phase === "waiting") this.finishCancelled();
  }

  protected override release(outcome: Outcome): void {
    super.release(outcome);
    this.refuseQueued();
  }

  private refuseQueued(): void {
    for (let action = this.queue.shift(); action; action = this.queue.shift()) action.refuse(this);
  }

  private startUp(): void {
    const { code, agentState } = this;
    const { args, local, backend, gpus } = this.request;
    const execution = this.record.nextExecution();
    const arrivals = this.recordedArrivals ?? this.invocation.arrivals;
    this.phase = "starting";
    this.outdated = false;
    this.givenUp = false;
    this.suspended = false;
    const job = { ...this.call("startup"), args, arrivals, code, local, agentState };
    try {
      this.worker = this.scheduler.backends.executor(backend).agentWorker(code, gpus);
    } catch (error) {
      return this.fail(error);
    }
    // The scope stays open: a timer that start-up sets goes on working in it.
    this.control.running = this.worker.run(job, {
      scope: new LocalScope(this),
      agent: this,
      placed: (placement) => this.markPlaced(execution, placement),
      started: (where) => this.markStarted(execution, where),
      ended: (result) => {
        this.control.ended();
        this.clearRestartLimit?.();
        if (result.thrown) return this.end(result);
        this.needsShutdown = result.value === true;
        this.phase = "serving";
        if (this.outdated) return this.advance();
        this.agentState = result.agentState ?? UNDEFINED;
        const loops = result.loops?.map(({ name }) => name);
        this.scheduler.record({
          t: "ready",
          at: result.at,
          uid: this.uid,
          agentState: this.agentState,
          loops,
        });
        this.loops.start(result.loops ?? []);
        this.advance();
      },
    });
    if (this.hurried && this.needsShutdown) this.limitRestart();
  }

  private limitRestart(): void {
    this.clearRestartLimit = awakeTimeout(() => {
      this.children.cancel();
      this.control.interrupt(new AbortError("The run was cancelled."));
    }, MAX_RESTART_MS);
  }

  private advance(): void {
    const { worker } = this;
    if (this.phase !== "serving" || this.busyWith || !worker) return;
    while (this.queue.peekFront()?.cancelled) this.queue.shift();
    if (this.givenUp && !this.outdated) this.refuseQueued();
    if (worker.alive === false) return this.lostWhileIdle();
    if (this.outdated) return this.restart(worker);
    // Ticks and actions take turns, so that neither starves the other.
    if ((this.queue.isEmpty() || !this.loops.wentLast) && this.loops.ready)
      return this.loops.tick(worker, this.call("tick"), this.tickEnded.bind(this, worker));
    this.loops.wentLast = false;
    this.current = this.queue.shift();
    this.current?.perform(worker, (result) => this.actionEnded(result));
    if (this.hurried) this.current?.limit(this.needsShutdown);
    if (!this.current && this.closing) this.stopAgent(worker);
  }

  /** No action was cut short, so none fails. It starts again only for a call or a tick that is waiting, or to shut down. */
  private lostWhileIdle(): void {
    const error = new TaskFailed("lost_worker", `The worker of the ${this.title} ended between two actions.`);
    const wanted =
      this.queue.peekFront() !== undefined || this.loops.ready || (this.closing && this.needsShutdown);
    if (wanted && this.suspended) this.startUp();
    else if (wanted) this.actionEnded({ at: now(), thrown: true, value: describe(error), lost: true });
    else if (this.closing) this.end({ at: now(), thrown: false, value: UNDEFINED });
  }

  private actionEnded({ agentState, lost, givenUp = false, value }: JobResult): void {
    this.current = undefined;
    this.givenUp = givenUp;
    if (agentState !== undefined) this.agentState = agentState;
    if (!lost) return this.advance();
    if (this.hurried && !this.needsShutdown) return this.end({ at: now(), thrown: true, value });
    this.scheduler.record({ t: "retry", at: now(), uid: this.uid, error: value });
    this.record.failures++;
    void this.worker?.close();
    this.startUp();
  }

  private tickEnded(worker: AgentWorker, result: JobResult, { tick }: Tick, failure?: Encoded): void {
    // It ran on a state that a replay has since discarded.
    if (this.outdated) return this.actionEnded({ ...result, agentState: undefined });
    const { at, agentState } = result;
    if (agentState !== undefined) this.scheduler.record({ t: "ready", at, uid: this.uid, agentState, tick });
    if (failure === undefined) return this.actionEnded(result);
    this.phase = "stopping";
    const fail = (): void => this.end({ at: now(), thrown: true, value: failure });
    if (result.lost) fail();
    else this.runShutdown(worker, fail);
    // No caller waits for a tick, so the error goes to the run.
    this.scheduler.abandon(
      unpack({ state: "failed", value: failure }, this.uid, this.scheduler.run.dir).value,
    );
    this.loopFailed = true;
  }

  private restart(worker: AgentWorker): void {
    const again = (): void => this.startUp();
    this.phase = "starting";
    this.runShutdown(worker, () => void worker.close().then(again, again));
  }

  private stopAgent(worker: AgentWorker): void {
    this.phase = "stopping";
    this.retired = true;
    this.runShutdown(worker, (result) => this.end(result));
    // Not aborted at once: clean-up is what a cancelled run still wants done.
    if (this.hurried) this.control.killAfterGrace();
  }

  private runShutdown(worker: AgentWorker, then: (result: JobResult) => void): void {
    const ended = (result: JobResult): void => {
      this.control.ended();
      then(result);
    };
    const listener = { scope: new LocalScope(this), started() {}, ended };
    this.control.running = worker.run(this.call("shutdown"), listener);
  }

  private end(result: JobResult): void {
    this.phase = "stopping";
    this.loops.clear();
    if (result.agentState !== undefined) {
      this.scheduler.record({ t: "ready", at: result.at, uid: this.uid, agentState: result.agentState });
    }
    if (this.hurried || result.thrown) this.children.cancel();
    void this.worker?.close().then(
      () => this.invocation.conclude({ ...result, at: now(), agentState: undefined }),
      (error: unknown) => this.invocation.conclude({ at: now(), thrown: true, value: describe(error) }),
    );
  }

  wasStopped({ thrown }: JobResult): boolean {
    return this.hurried && thrown;
  }

  private call(type: Job["type"]): Job {
    const { uid, name } = this;
    const { executions: execution, failures } = this.record;
    return { type, uid, name, attempt: failures + 1, execution, args: [], arrivals: [] };
  }
}
