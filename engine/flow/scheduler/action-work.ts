import { awakeTimeout } from "../../system/awake-clock.ts";
import { GRACE_MS, type Job, type JobResult, type Runner } from "../backend.ts";
import { Invocation, type CallWork } from "./invocation.ts";
import { JobControl } from "./job-control.ts";
import { TaskFailed } from "../errors.ts";
import { describe } from "../future.ts";
import { LocalScope } from "./local-scope.ts";
import type { Owner } from "./owner.ts";
import type { ActionRequest } from "../scope.ts";
import type { ServiceWork } from "./service-work.ts";
import type { SubmitFields } from "./work-record.ts";
import { Work, type Blocker, type Identity } from "./work.ts";

/** One call of an agent's method. */
export class ActionWork extends Work implements CallWork {
  readonly kind = "action";
  readonly invocation: Invocation;
  private readonly control = new JobControl();
  private service: ServiceWork | undefined;
  private performing = false;
  private applied = false;
  private forced = false;
  private clearGrace: (() => void) | undefined;

  constructor(
    identity: Identity,
    readonly request: ActionRequest,
    dependencies: Work[],
  ) {
    super(identity);
    this.invocation = new Invocation(this, dependencies);
  }

  /** Once it has changed the agent, or may yet, a retry of its caller must not make the call again. */
  override get stands(): boolean {
    return this.performing || this.applied || super.stands;
  }

  override blockers(): Blocker[] {
    const ahead = this.performing ? undefined : this.service?.busyWith;
    return [...super.blockers(), ...this.invocation.unfinishedDependencies(), ...(ahead ? [ahead] : [])];
  }

  perform(runner: Runner, done: (result: JobResult) => void): void {
    const { uid, name } = this;
    const { arrivals } = this.invocation;
    const execution = this.record.nextExecution();
    const scope = new LocalScope(this);
    const job: Job = { type: "action", uid, name, attempt: 1, execution, args: this.request.args, arrivals };
    this.performing = true;
    this.control.running = runner.run(job, {
      scope,
      started: (worker) => this.markStarted(execution, worker),
      ended: (result) => {
        scope.close();
        this.control.ended();
        this.clearGrace?.();
        this.applied = !result.thrown || result.agentState !== undefined;
        this.invocation.conclude(result, () => {
          this.performing = false;
          done(result);
        });
      },
    });
  }

  /** The agent has ended, or is ending. */
  refuse(service: ServiceWork): void {
    if (service.retired || service.outcome?.state !== "failed") return this.fail(this.afterShutdown(service));
    service.result.observed = true;
    this.invocation.failOn(service, service.outcome);
  }

  /** For a cancelled run. */
  abort(): void {
    this.forced = true;
    this.control.abort(this.abortError());
  }

  /** For a cancelled run: ends it after the grace period. `spareWorker` first tries to leave the agent alive. */
  limit(spareWorker: boolean): void {
    const job = this.control.running;
    if (!job) return;
    this.clearGrace ??= awakeTimeout(() => {
      this.forced = true;
      if (!spareWorker || !job.giveUp) return job.kill();
      this.control.killAfterGrace();
      job.giveUp(describe(this.abortError()));
    }, GRACE_MS);
  }

  submission(): SubmitFields {
    const { args, service } = this.request;
    return {
      args,
      service,
      backend: this.scheduler.agents.backendOf(service),
      dependencies: this.invocation.dependencyUids(),
    };
  }

  objection(): Error | undefined {
    this.service = this.scheduler.agents.find(this.request.service);
    if (this.service) return undefined;
    return new TaskFailed(
      "submission",
      `${this.name} was called on an agent of another run. Launch one in this run.`,
    );
  }

  proceed(): void {
    const { service } = this;
    if (!service) return;
    const circle = this.waitingCircle();
    if (!circle) {
      this.claim?.acting();
      return this.halted ? undefined : service.enqueue(this);
    }
    const steps = [...circle, this].filter((work) => work.kind !== "block").map((work) => work.title);
    const message = `${service.name}.${this.name} can never run: an agent does one thing at a time, and these wait for each other in a circle: ${steps.join(" → ")}. Return the value instead of calling back.`;
    this.fail(new TaskFailed("submission", message));
  }

  /** A running action is not forced, as that would end its agent. Its caller goes on, and the record tells its true end. */
  protected stop(): void {
    if (!this.performing) return this.finishCancelled();
    this.control.abort(this.abortError());
    this.release({ state: "cancelled", value: describe(this.abortError()) });
  }

  wasStopped(): boolean {
    return (this.cancelled || this.forced) && !this.applied;
  }

  private afterShutdown(service: ServiceWork): TaskFailed {
    const message = `${service.name}.${this.name} was called after the agent had shut down. Agents shut down in the reverse order of their launch, when the run ends.`;
    return new TaskFailed("submission", message);
  }

  /** The chain by which what the agent is busy with waits for this very call, if it does. */
  private waitingCircle(): Blocker[] | undefined {
    const callers = new Set<Owner | Blocker>();
    for (let owner: Owner | undefined = this.owner; owner; owner = owner.owner) callers.add(owner);
    const seen = new Set<Blocker>();
    const search = (work: Blocker): Blocker[] | undefined => {
      if (callers.has(work)) return [work];
      if (seen.has(work)) return undefined;
      seen.add(work);
      for (const blocker of work.blockers()) {
        const rest = search(blocker);
        if (rest) return [work, ...rest];
      }
      return undefined;
    };
    const ahead = this.service?.busyWith;
    return ahead && search(ahead);
  }
}
