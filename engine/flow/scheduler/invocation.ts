import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { canonical, digest } from "../../values/hash.ts";
import type { JobResult } from "../backend.ts";
import { messageOf, TaskFailed } from "../errors.ts";
import { unpack } from "../future.ts";
import type { PastEnding } from "../past.ts";
import type { Outcome, Request } from "../scope.ts";
import type { Ending } from "./work-record.ts";
import type { Work } from "./work.ts";

const NONE: never[] = [];

/** Work whose arguments are copied and may hold futures: a task, an action or an agent's launch. */
export interface CallWork extends Work {
  readonly request: Request;
  /** Why it can never run, if that is known at once. */
  objection(): Error | undefined;
  /** Runs it. Its arguments have arrived, and no recorded outcome fits. */
  proceed(): void;
  /** Whether this result is to be recorded as a cancellation. */
  wasStopped(result: JobResult): boolean;
}

/** The two ends of a call: it waits for the futures among the arguments, and turns a job's result into the outcome. */
export class Invocation {
  /** The values of the dependencies, once all are there. */
  arrivals: Encoded[] = NONE;
  /** A hash of those that came from blocks. */
  private inputs: string | undefined;

  constructor(
    private readonly work: CallWork,
    private dependencies: Work[],
  ) {}

  begin(): void {
    const { work, dependencies } = this;
    const { record, request } = work;
    if (record.recorded && dependencies.every((dependency) => dependency.record.reused)) {
      for (const dependency of dependencies) dependency.watch(() => {});
      return this.reuse(record.recorded);
    }
    if (!record.recorded) record.submit();
    if (work.owner.cancelled) return work.cancel();
    if (request.refusal !== undefined) return work.finish({ state: "failed", value: request.refusal });
    const objection = work.objection();
    if (objection) return work.fail(objection);
    if (dependencies.length === 0) this.ready();
    else this.awaitDependencies();
  }

  unfinishedDependencies(): Work[] {
    return this.dependencies.filter((dependency) => !dependency.outcome);
  }

  dependencyUids(): string[] | undefined {
    return this.dependencies.length > 0 ? this.dependencies.map(({ uid }) => uid) : undefined;
  }

  failOn(dependency: Work, outcome: Outcome): void {
    const { work } = this;
    const cause = unpack(outcome, dependency.uid, work.scheduler.run.dir).value;
    const what = outcome.state === "cancelled" ? "was cancelled." : `failed: ${messageOf(cause)}`;
    const message = `The ${work.title} did not run, because the ${dependency.title} ${what}`;
    work.fail(new TaskFailed("dependency", message, { cause }), { causes: [dependency.uid] });
  }

  /** Ends with the job's result once the children have ended, unless one of them failed unseen. */
  conclude(result: JobResult, then?: () => void): void {
    const children = this.work.childrenIfAny;
    if (children?.busy) children.whenIdle(this.settle.bind(this, result, undefined, then));
    else this.settle(result, result.at, then);
  }

  private awaitDependencies(): void {
    let missing = this.dependencies.length;
    for (const dependency of this.dependencies) {
      dependency.watch((outcome) => {
        if (this.work.record.finished) return;
        if (outcome.state !== "done") return this.failOn(dependency, outcome);
        missing--;
        if (missing === 0) this.ready();
      });
    }
  }

  private ready(): void {
    const { work, dependencies } = this;
    const { record, scheduler } = work;
    if (dependencies.length > 0) {
      try {
        this.arrivals = dependencies.map((dependency) => valueOf(dependency));
      } catch (error) {
        return work.fail(error);
      }
      const fromBlocks = this.arrivals.filter((_, index) => dependencies[index]?.kind === "block");
      if (fromBlocks.length > 0) this.inputs = digest(fromBlocks.map((value) => canonical(value)).join());
    }
    const { recorded } = record;
    if (recorded) {
      const unchanged = dependencies.every((one) => one.record.reused || one.kind === "block");
      if (unchanged && recorded.inputs === this.inputs) return this.reuse(recorded);
      work.claim?.decline();
    }
    record.submit();
    // Else a long chain would keep every result in it alive.
    this.dependencies = NONE;
    if (!scheduler.past) return work.proceed();
    // Replay may yet reach the code that cancelled this work.
    scheduler.settlement.add(() => record.finished || work.halted || work.proceed());
  }

  private reuse(recorded: PastEnding): void {
    if (!this.work.claim?.revocable) this.dependencies = NONE;
    this.work.replay(recorded, () => this.begin());
  }

  private settle(result: JobResult, at: number | undefined, then: (() => void) | undefined): void {
    const { work } = this;
    const { agentState, thrown, value } = result;
    const ending: Ending = { at, agentState, inputs: this.inputs };
    const children = work.childrenIfAny;
    const unseen = thrown ? undefined : children?.takeUnseenFailure();
    if (work.wasStopped(result)) work.finishCancelled(ending);
    else if (!unseen?.outcome) work.finish({ state: thrown ? "failed" : "done", value }, ending);
    else work.finish({ state: "failed", value: unseen.outcome.value }, { ...ending, causes: [unseen.uid] });
    this.arrivals = NONE;
    if (children) children.known = undefined;
    then?.();
  }
}

function valueOf(work: Work): Encoded {
  const { outcome, kind, scheduler } = work;
  if (kind !== "block") return outcome?.value ?? null;
  const label = `The result of the ${work.title}: value`;
  return encode(outcome?.held?.value, { dir: scheduler.run.dir, label });
}
