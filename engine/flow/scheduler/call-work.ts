import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { canonical, digest } from "../../values/hash.ts";
import { awakeTimeout } from "../../system/awake-clock.ts";
import { GRACE_MS, type JobResult, type RunningJob } from "../backend.ts";
import { messageOf, TaskFailed } from "../errors.ts";
import { describe, unpack } from "../future.ts";
import type { PastEnding } from "../past.ts";
import type { Outcome, Request } from "../scope.ts";
import { Work, type Ending, type Identity } from "./work.ts";

const NONE: never[] = [];

/** Work whose arguments are copied and may hold futures: a task, an action or an agent's launch. */
export abstract class CallWork<R extends Request> extends Work {
  protected arrivals: Encoded[] = NONE;
  protected job: RunningJob | undefined;
  private inputs: string | undefined;
  private clearKill: (() => void) | undefined;

  constructor(
    identity: Identity,
    protected readonly request: R,
    private dependencies: Work[],
  ) {
    super(identity);
  }

  /** Runs it, with `arrivals` filled. */
  protected abstract proceed(): void;

  /** Why it can never run, if that is known at once. */
  protected abstract objection(): Error | undefined;

  begin(): void {
    const { recorded, dependencies, request } = this;
    if (recorded && dependencies.every((work) => work.reused)) {
      for (const work of dependencies) work.watch(() => {});
      return this.reuse(recorded);
    }
    if (!recorded) this.announce();
    if (this.owner.cancelled) return this.cancel();
    if (request.refusal !== undefined) return this.finish({ state: "failed", value: request.refusal });
    const objection = this.objection();
    if (objection) return this.fail(objection);
    let missing = dependencies.length;
    if (missing === 0) return this.ready();
    for (const work of dependencies) {
      work.watch((outcome) => {
        if (this.over) return;
        if (outcome.state !== "done") this.failOn(work, outcome);
        else if (--missing === 0) this.ready();
      });
    }
  }

  override *blockers(): Iterable<Work> {
    yield* super.blockers();
    yield* this.dependencies.filter((work) => !work.outcome);
  }

  private reuse(recorded: PastEnding): void {
    if (!this.claim?.revocable) this.dependencies = NONE;
    this.replay(recorded, () => this.begin());
  }

  protected dependencyUids(): string[] | undefined {
    return this.dependencies.length > 0 ? this.dependencies.map((work) => work.uid) : undefined;
  }

  protected failOn(work: Work, outcome: Outcome): void {
    const cause = unpack(outcome, work.uid, this.scheduler.run.dir).value;
    const what = outcome.state === "cancelled" ? "was cancelled." : `failed: ${messageOf(cause)}`;
    const message = `The ${this.title} did not run, because the ${work.title} ${what}`;
    this.fail(new TaskFailed("dependency", message, { cause }), { causes: [work.uid] });
  }

  /** By signal now, and by force after the grace period. */
  protected interrupt(reason: Error): void {
    this.killLater();
    this.job?.abort(describe(reason));
  }

  protected killLater(): void {
    const { job } = this;
    if (job) this.clearKill ??= awakeTimeout(() => job.kill(), GRACE_MS);
  }

  protected jobEnded(): void {
    this.job = undefined;
    this.clearKill?.();
    this.clearKill = undefined;
  }

  /** Ends with the job's result once the children have ended, unless one of them failed unseen. */
  protected conclude(result: JobResult, then?: () => void): void {
    if (this.children?.size) this.whenIdle(this.settle.bind(this, result, undefined, then));
    else this.settle(result, result.at, then);
  }

  private settle(result: JobResult, at: number | undefined, then: (() => void) | undefined): void {
    const { agentState, thrown, value } = result;
    const ending: Ending = { at, agentState, inputs: this.inputs };
    const unseen = thrown ? undefined : this.unseenFailure();
    if (this.stopped(result)) this.finishCancelled(ending);
    else if (!unseen?.outcome) this.finish({ state: thrown ? "failed" : "done", value }, ending);
    else this.finish({ state: "failed", value: unseen.outcome.value }, { ...ending, causes: [unseen.uid] });
    this.arrivals = NONE;
    this.known = undefined;
    then?.();
  }

  /** Whether this result is to be recorded as a cancellation. */
  protected stopped(_result: JobResult): boolean {
    return this.cancelled;
  }

  private ready(): void {
    const { dependencies, recorded, scheduler } = this;
    if (dependencies.length > 0) {
      try {
        this.arrivals = dependencies.map((work) => valueOf(work));
      } catch (error) {
        return this.fail(error);
      }
      const fromBlocks = this.arrivals.filter((_, index) => dependencies[index]?.kind === "block");
      if (fromBlocks.length > 0) this.inputs = digest(fromBlocks.map((value) => canonical(value)).join());
    }
    const unchanged = dependencies.every((work) => work.reused || work.kind === "block");
    if (recorded && unchanged && recorded.inputs === this.inputs) return this.reuse(recorded);
    if (recorded) this.claim?.decline();
    this.announce();
    // Else a long chain would keep every result in it alive.
    this.dependencies = NONE;
    if (!scheduler.past) return this.proceed();
    // Replay may yet reach the code that cancelled it.
    scheduler.settlement.add(() => this.over || this.halted || this.proceed());
  }
}

function valueOf({ outcome, kind, title, scheduler }: Work): Encoded {
  if (kind !== "block") return outcome?.value ?? null;
  return encode(outcome?.held?.value, { dir: scheduler.run.dir, label: `The result of the ${title}: value` });
}
