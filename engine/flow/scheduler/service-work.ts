import { now } from "../../system/clock.ts";
import { UNDEFINED, type Encoded } from "../../values/encoded.ts";
import type { ActionWork } from "./action-work.ts";
import { awakeTimeout } from "../../system/awake-clock.ts";
import type { Job, JobResult, Runner } from "../backend.ts";
import { CallWork } from "./call-work.ts";
import { AbortError, TaskFailed } from "../errors.ts";
import { describe } from "../future.ts";
import { LocalScope } from "./local-scope.ts";
import { Queue } from "../queue.ts";
import type { Outcome, ServiceRequest } from "../scope.ts";
import type { Submission, Work } from "./work.ts";

type Phase = "waiting" | "starting" | "serving" | "stopping";

/** How long a cancelled run waits for an agent to start again, which it does only to shut down. */
const RESTART_MS = 10_000;

/** An agent's life: start-up, its queue of actions, a restart when its worker is lost, and shutdown. */
export class ServiceWork extends CallWork<ServiceRequest> {
  readonly kind = "service";
  /** As of the last action that ended. */
  agentState: Encoded | undefined;
  /** For one that is revived from the record, which has its arguments' futures only as values. */
  recordedArrivals: Encoded[] | undefined;
  /** The uid of the work that launched it. */
  caller: string | null | undefined;
  /** Its `onShutdown` has been called. */
  retired = false;
  private phase: Phase = "waiting";
  private runner: Runner | undefined;
  private module: string | undefined;
  private readonly queue = new Queue<ActionWork>();
  private current: ActionWork | undefined;
  private closing = false;
  private hurried = false;
  /** It has started, and has an `onShutdown` to run. */
  private needsShutdown = false;
  /** An action of it was given up and may still be running, so it takes no other. */
  private givenUp = false;
  /** The instance that is running has a state that a replay has discarded. */
  private outdated = false;
  private clearRestartLimit: (() => void) | undefined;

  override get stands(): boolean {
    return true;
  }

  /** What a queued action has to wait for. */
  get busyWith(): Work | undefined {
    return this.phase === "serving" ? this.current : this;
  }

  enqueue(action: ActionWork): void {
    if (this.outcome || this.phase === "stopping") return action.refuse(this);
    this.queue.push(action);
    this.advance();
  }

  /** Goes back to an earlier state. Its other fields may have been built from the later one, so it starts again. */
  restore(state: Encoded | undefined): void {
    this.agentState = state;
    this.outdated = this.phase !== "waiting";
    this.advance();
  }

  /** Lets the queue drain, then runs `onShutdown`. */
  shutDown(): Promise<Outcome> {
    this.closing = true;
    return new Promise((resolve) => {
      const { observed } = this;
      this.watch(resolve);
      this.observed = observed;
      this.advance();
    });
  }

  /** For a cancelled run: from here on, whatever the agent is doing has the grace period to end. */
  hurry(): void {
    if (this.hurried) return;
    this.hurried = true;
    if (this.phase === "waiting") return this.cancel();
    if (this.phase === "starting" && this.needsShutdown) return this.limitRestart();
    if (this.phase === "starting") this.cancelChildren();
    this.interrupt(new AbortError("The run was cancelled."));
    this.current?.abort();
    this.current?.limit(this.needsShutdown);
  }

  protected submission(): Submission {
    const { args, code, backend = this.scheduler.stations.first } = this.request;
    const agent = code ? { file: this.scheduler.code.sourceOf(code.module), name: code.name } : undefined;
    return { backend, args, agent, caller: this.caller, dependencies: this.dependencyUids() };
  }

  protected objection(): Error | undefined {
    return this.scheduler.stations.objection(this.request);
  }

  protected proceed(): void {
    const { code, local } = this.request;
    const start = (module?: string): void => {
      this.module = module;
      if (!this.over) this.startUp();
    };
    if (!code || (local && this.scheduler.stations.get(this.request.backend).executor.local)) return start();
    this.scheduler.withModule(code.module, start, (error) => this.fail(error));
  }

  protected stop(): void {
    if (this.phase === "waiting") this.finishCancelled();
  }

  protected override release(outcome: Outcome): void {
    super.release(outcome);
    for (let action; (action = this.queue.shift());) action.refuse(this);
  }

  private startUp(): void {
    const { request, module, agentState } = this;
    const execution = ++this.executions;
    const code = request.code && module !== undefined ? { ...request.code, module } : null;
    const arrivals = this.recordedArrivals ?? this.arrivals;
    this.phase = "starting";
    this.outdated = false;
    const job = {
      ...this.call("startup"),
      args: request.args,
      arrivals,
      code,
      local: request.local,
      agentState,
    };
    try {
      this.runner = this.scheduler.stations.get(request.backend).executor.resident();
    } catch (error) {
      return this.fail(error);
    }
    // The scope stays open: a timer that start-up sets goes on working in it.
    this.job = this.runner.run(job, {
      scope: new LocalScope(this),
      placed: (placement) => this.markPlaced(execution, placement),
      started: (worker) => this.markStarted(execution, worker),
      ended: (result) => {
        this.jobEnded();
        this.clearRestartLimit?.();
        if (result.thrown) return this.end(result);
        this.needsShutdown = result.value === true;
        this.phase = "serving";
        if (this.outdated) return this.advance();
        this.agentState = result.agentState ?? UNDEFINED;
        this.scheduler.record({ t: "ready", at: result.at, uid: this.uid, agentState: this.agentState });
        this.advance();
      },
    });
    if (this.hurried && this.needsShutdown) this.limitRestart();
  }

  private limitRestart(): void {
    this.clearRestartLimit = awakeTimeout(() => {
      this.cancelChildren();
      this.interrupt(new AbortError("The run was cancelled."));
    }, RESTART_MS);
  }

  private advance(): void {
    const { runner } = this;
    if (this.phase !== "serving" || this.current || !runner) return;
    while (this.queue.peek()?.cancelled) this.queue.shift();
    if (this.givenUp) for (let action; (action = this.queue.shift());) action.refuse(this);
    if (runner.alive === false) return this.lostWhileIdle();
    if (this.outdated) return this.restart(runner);
    this.current = this.queue.shift();
    this.current?.perform(runner, (result) => this.actionEnded(result));
    if (this.hurried) this.current?.limit(this.needsShutdown);
    if (!this.current && this.closing) this.stopAgent(runner);
  }

  /** No action was cut short, so none fails. It starts again only for one that is waiting, or to shut down. */
  private lostWhileIdle(): void {
    const error = new TaskFailed("lost_worker", `The worker of the ${this.title} ended between two actions.`);
    const wanted = this.queue.peek() !== undefined || (this.closing && this.needsShutdown);
    if (wanted) this.actionEnded({ at: now(), thrown: true, value: describe(error), lost: true });
    else if (this.closing) this.end({ at: now(), thrown: false, value: UNDEFINED });
  }

  private actionEnded({ agentState, lost, givenUp = false, value }: JobResult): void {
    this.current = undefined;
    this.givenUp = givenUp;
    if (agentState !== undefined) this.agentState = agentState;
    if (!lost) return this.advance();
    if (this.hurried && !this.needsShutdown) return this.end({ at: now(), thrown: true, value });
    this.scheduler.record({ t: "retry", at: now(), uid: this.uid, error: value });
    this.failures++;
    void this.runner?.close();
    this.startUp();
  }

  private restart(runner: Runner): void {
    const again = (): void => this.startUp();
    this.phase = "starting";
    this.job = runner.run(this.call("shutdown"), {
      scope: new LocalScope(this),
      started: () => {},
      ended: () => {
        this.jobEnded();
        runner.close().then(again, again);
      },
    });
  }

  private stopAgent(runner: Runner): void {
    this.phase = "stopping";
    this.retired = true;
    this.job = runner.run(this.call("shutdown"), {
      scope: new LocalScope(this),
      started: () => {},
      ended: (result) => {
        this.jobEnded();
        this.end(result);
      },
    });
    // Not aborted at once: clean-up is what a cancelled run still wants done.
    if (this.hurried) this.killLater();
  }

  private end(result: JobResult): void {
    this.phase = "stopping";
    if (result.agentState !== undefined) {
      this.scheduler.record({ t: "ready", at: result.at, uid: this.uid, agentState: result.agentState });
    }
    if (this.hurried || result.thrown) this.cancelChildren();
    void this.runner?.close().then(
      () => this.conclude({ ...result, at: now(), agentState: undefined }),
      (error: unknown) => this.conclude({ at: now(), thrown: true, value: describe(error) }),
    );
  }

  protected override stopped({ thrown }: JobResult): boolean {
    return this.hurried && thrown;
  }

  private call(type: Job["type"]): Job {
    const { uid, name, executions: execution } = this;
    return { type, uid, name, attempt: this.failures + 1, execution, args: [], arrivals: [] };
  }
}
