import { isDeepStrictEqual } from "node:util";
import { now } from "../../../system/clock.ts";
import type { Executor, Job, JobListener, JobResult, Runner, RunningJob } from "../../../flow/backend.ts";
import { messageOf, TaskFailed } from "../../../flow/errors.ts";
import type { Placement } from "../../../flow/events.ts";
import { asyncContext } from "../../../flow/async-context.ts";
import { describe } from "../../../flow/future.ts";
import type { RunInfo } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { borrowed, NewAllocation, type Size } from "./allocation.ts";
import { Crew, type CrewNode } from "./node-group.ts";
import type { PilotOptions } from "../client/options.ts";

const MAX_TRIES = 3;
/** For this long a pilot that failed fails new tasks at once, or each would go through the queue to learn the same. */
const FAILURE_STANDS_MS = 60_000;

export interface PilotPlan extends Size {
  /** The job that the campaign runs in, if the workers are to start there. */
  current: string | undefined;
}

interface Waiter {
  listener: JobListener;
  begin(node: CrewNode): void;
}

/** Runs tasks and agents in one allocation, which it asks for when there is work, and again when it has ended. */
export class Pilot implements Executor {
  readonly local = false;
  private readonly waiters = new Set<Waiter>();
  private readonly modules = new Set<string>();
  private readonly retiring: Promise<void>[] = [];
  private crew: Crew | undefined;
  private current: string | undefined;
  private queued: Placement | undefined;
  private failure: { error: Encoded; until: number } | undefined;
  private closed = false;

  constructor(
    private readonly options: PilotOptions,
    private readonly plan: PilotPlan,
    private readonly info: RunInfo,
  ) {
    this.current = plan.current;
  }

  prepare(module: string): void {
    this.modules.add(module);
    for (const { pool } of this.crew?.nodes ?? []) pool.prepare(module);
  }

  run(job: Job, listener: JobListener): RunningJob {
    return this.onNode(listener, (node) => {
      const cpus = job.resources?.cpus ?? 1;
      node.load += cpus;
      return node.pool.run(job, {
        scope: listener.scope,
        started: (worker, at) => listener.started(worker, at),
        ended(result) {
          node.load -= cpus;
          listener.ended(result);
        },
      });
    });
  }

  resident(): Runner {
    let home: { node: CrewNode; runner: Runner } | undefined;
    return {
      get alive() {
        return home?.runner.alive !== false;
      },
      run: (job, listener) =>
        home?.runner.run(job, listener) ??
        this.onNode(listener, (node) => {
          home = { node, runner: node.pool.resident() };
          node.load++;
          return home.runner.run(job, listener);
        }),
      async close() {
        if (home) home.node.load--;
        await home?.runner.close();
      },
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    this.retire();
    await Promise.all(this.retiring);
  }

  private onNode(listener: JobListener, run: (node: CrewNode) => RunningJob): RunningJob {
    let running: RunningJob | undefined;
    const waiter: Waiter = {
      listener,
      begin: (node) => {
        listener.placed?.({
          job: this.crew?.allocation.id ?? null,
          node: node.name,
          reason: null,
          requeues: 0,
        });
        running = run(node);
      },
    };
    const node = this.idlest();
    if (node) {
      waiter.begin(node);
    } else {
      this.waiters.add(waiter);
      if (this.queued) listener.placed?.(this.queued);
      // The pilot's processes serve the run, and are not programs of the task that first asked for one.
      asyncContext.run(undefined, () => queueMicrotask(() => void this.muster()));
    }
    return {
      abort: (reason) => {
        if (this.waiters.delete(waiter)) queueMicrotask(() => listener.ended(thrown(reason)));
        else running?.abort(reason);
      },
      kill: () => running?.kill(),
    };
  }

  private idlest(): CrewNode | undefined {
    return this.crew?.nodes.toSorted((a, b) => a.load - b.load)[0];
  }

  private async muster(): Promise<void> {
    for (let tries = 1; !this.crew && !this.closed && this.waiters.size > 0; tries++) {
      if (this.failure && now() < this.failure.until) return this.turnAway(this.failure.error);
      const crew = (this.crew = this.newCrew());
      let message: string;
      try {
        const problem = await crew.start(() => this.lost(crew));
        if (problem === undefined) return this.begin();
        message = `The pilot was tried ${tries} times. Its last job, ${crew.allocation.id ?? "which has no id"}, ${problem}`;
      } catch (error) {
        message = `Slurm did not take the pilot's job: ${messageOf(error)}`;
        tries = MAX_TRIES;
      }
      this.retire();
      if (tries === MAX_TRIES)
        this.failure = {
          error: describe(new TaskFailed("submission", message)),
          until: now() + FAILURE_STANDS_MS,
        };
    }
  }

  private newCrew(): Crew {
    const { options, plan, info, current } = this;
    const allocation =
      current === undefined
        ? new NewAllocation({ ...options, nodes: plan.nodes, cpus: plan.cpus }, info.dir, (to) =>
            this.show(to),
          )
        : borrowed(current);
    return new Crew(allocation, plan, options, info);
  }

  private show(placement: Placement): void {
    if (isDeepStrictEqual(placement, this.queued)) return;
    this.queued = placement;
    for (const { listener } of this.waiters) listener.placed?.(placement);
  }

  private begin(): void {
    this.queued = undefined;
    for (const module of this.modules) this.prepare(module);
    for (const waiter of this.waiters) {
      this.waiters.delete(waiter);
      waiter.begin(this.idlest() as CrewNode);
    }
  }

  private turnAway(error: Encoded): void {
    for (const waiter of this.waiters) {
      this.waiters.delete(waiter);
      waiter.listener.ended(thrown(error));
    }
  }

  private lost(crew: Crew): void {
    if (crew !== this.crew) return;
    if (this.options.allocation !== "current") this.current = undefined;
    this.retire();
    void this.muster();
  }

  private retire(): void {
    if (this.crew) this.retiring.push(this.crew.end());
    this.crew = this.queued = undefined;
  }
}

function thrown(value: Encoded): JobResult {
  return { at: now(), thrown: true, value };
}
