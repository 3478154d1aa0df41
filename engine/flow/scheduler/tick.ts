import { awakeTimeout } from "../../system/awake-clock.ts";
import { GRACE_MS, type Job, type JobResult, type Loop, type Runner } from "../backend.ts";
import { AbortError } from "../errors.ts";
import { describe } from "../future.ts";
import type { Claim } from "../past.ts";
import { Children } from "./children.ts";
import { JobControl } from "./job-control.ts";
import { LocalScope } from "./local-scope.ts";
import type { Owner } from "./owner.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Blocker, Work } from "./work.ts";

/**
 * One pass through a loop's method. It has no uid and no records of its own, so what it starts or measures is its
 * agent's. Its key is one that the run never has again, so that none of this is matched with recorded work.
 */
export class Tick implements Owner, Blocker {
  readonly kind = "tick";
  readonly depth = Infinity;
  readonly children = new Children(this);
  readonly scheduler: Scheduler;
  readonly uid: string;
  readonly tick: string;
  readonly key: string;
  readonly claim: Claim | undefined;
  readonly title: string;
  cancelled = false;
  ended = false;
  private readonly control = new JobControl();
  private clearGrace: (() => void) | undefined;

  /** `number` counts the ticks of this start of the agent. */
  constructor(
    service: Work,
    readonly loop: Loop,
    number: number,
  ) {
    this.scheduler = service.scheduler;
    this.uid = service.uid;
    this.tick = `${loop.name} ${service.record.executions}.${number}`;
    this.key = `${service.uid} ${this.tick}`;
    this.claim = service.claim;
    this.title = `loop ${loop.name} of the agent ${service.name} (${service.uid})`;
  }

  blockers(): Blocker[] {
    return this.children.unfinished();
  }

  /** `done` is called once all that it started has ended. A failure there that nobody saw is its own. */
  perform(runner: Runner, job: Job, done: (result: JobResult) => void): void {
    const scope = new LocalScope(this);
    const ended = (result: JobResult): void => {
      scope.close();
      this.control.ended();
      if (result.thrown) this.children.cancel();
      this.children.whenIdle(() => {
        this.ended = true;
        this.clearGrace?.();
        const unseen = result.thrown ? undefined : this.children.takeUnseenFailure()?.outcome;
        done(unseen ? { ...result, thrown: true, value: unseen.value } : result);
      });
    };
    this.control.running = runner.run(job, { scope, started() {}, ended });
  }

  /** At a shutdown. A tick that is cut short is undone, but its calls are not, so it first gets time to finish. */
  cancelAfterGrace(): void {
    this.clearGrace ??= awakeTimeout(() => this.cancel(), GRACE_MS);
  }

  cancel(): void {
    if (this.cancelled || this.ended) return;
    this.cancelled = true;
    this.clearGrace?.();
    this.clearGrace = awakeTimeout(() => this.giveUp(), GRACE_MS);
    this.control.abort(this.abortError());
    this.children.cancel();
  }

  abortError(): AbortError {
    return new AbortError(`The ${this.title} was stopped.`);
  }

  /** This leaves the worker alive for `onShutdown`, unless it is blocked. */
  private giveUp(): void {
    this.control.killAfterGrace();
    this.control.running?.giveUp?.(describe(this.abortError()));
  }
}
