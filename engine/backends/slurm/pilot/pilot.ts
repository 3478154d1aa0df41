/**
 * `slurm({ mode: "pilot" })`: pools of workers on the nodes of one allocation, reached through one srun for each node.
 * An allocation that the run asked for is given back however the run's process ends.
 */
import { isDeepStrictEqual } from "node:util";
import { now } from "../../../system/clock.ts";
import type { AgentWorker, Job, JobListener, JobResult, RunningJob } from "../../../flow/backend.ts";
import { messageOf, TaskFailed } from "../../../flow/errors.ts";
import type { CodeRef, Placement } from "../../../flow/events.ts";
import { asyncContext } from "../../../flow/async-context.ts";
import { describe } from "../../../flow/future.ts";
import type { RunInfo } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import type { Workers } from "../../queue/slot-executor.ts";
import { borrowed, NewAllocation, type Size } from "./allocation.ts";
import { NodeGroup, type PilotNode } from "./node-group.ts";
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
  begin(node: PilotNode): void;
}

/** Runs tasks and agents in one allocation, which it asks for when there is work, and again when it has ended. */
export class Pilot implements Workers {
  private readonly waiters = new Set<Waiter>();
  /** By module. */
  private readonly prepared = new Map<string, CodeRef>();
  private readonly retiring: Promise<void>[] = [];
  private group: NodeGroup | undefined;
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

  prepare(code: CodeRef): void {
    this.prepared.set(code.module, code);
    for (const { pool } of this.group?.nodes ?? []) pool.prepare(code);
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

  agentWorker(code: CodeRef | null): AgentWorker {
    let home: { node: PilotNode; worker: AgentWorker } | undefined;
    return {
      get alive() {
        return home?.worker.alive !== false;
      },
      run: (job, listener) =>
        home?.worker.run(job, listener) ??
        this.onNode(listener, (node) => {
          home = { node, worker: node.pool.agentWorker(code) };
          node.load++;
          return home.worker.run(job, listener);
        }),
      async close() {
        if (home) home.node.load--;
        await home?.worker.close();
      },
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    this.retire();
    await Promise.all(this.retiring);
  }

  private onNode(listener: JobListener, run: (node: PilotNode) => RunningJob): RunningJob {
    let running: RunningJob | undefined;
    const waiter: Waiter = {
      listener,
      begin: (node) => {
        listener.placed?.({
          job: this.group?.allocation.id ?? null,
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
      asyncContext.run(undefined, () => queueMicrotask(() => void this.acquireNodes()));
    }
    return {
      abort: (reason) => {
        if (this.waiters.delete(waiter)) queueMicrotask(() => listener.ended(thrown(reason)));
        else running?.abort(reason);
      },
      kill: () => running?.kill(),
    };
  }

  private idlest(): PilotNode | undefined {
    return this.group?.nodes.toSorted((a, b) => a.load - b.load)[0];
  }

  private async acquireNodes(): Promise<void> {
    for (let tries = 1; !this.group && !this.closed && this.waiters.size > 0; tries++) {
      if (this.failure && now() < this.failure.until) return this.failWaiters(this.failure.error);
      const group = this.newGroup();
      this.group = group;
      let message: string;
      try {
        const problem = await group.start(() => this.lost(group));
        if (problem === undefined) return this.begin();
        message = `The pilot was tried ${tries} times. Its last job, ${group.allocation.id ?? "which has no id"}, ${problem}`;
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

  private newGroup(): NodeGroup {
    const { options, plan, info, current } = this;
    const allocation =
      current === undefined
        ? new NewAllocation({ ...options, nodes: plan.nodes, cpus: plan.cpus }, info.dir, (to) =>
            this.show(to),
          )
        : borrowed(current);
    return new NodeGroup(allocation, plan, options, info);
  }

  private show(placement: Placement): void {
    if (isDeepStrictEqual(placement, this.queued)) return;
    this.queued = placement;
    for (const { listener } of this.waiters) listener.placed?.(placement);
  }

  private begin(): void {
    this.queued = undefined;
    for (const code of this.prepared.values()) this.prepare(code);
    for (const waiter of this.waiters) {
      this.waiters.delete(waiter);
      waiter.begin(this.idlest() as PilotNode);
    }
  }

  private failWaiters(error: Encoded): void {
    for (const waiter of this.waiters) {
      this.waiters.delete(waiter);
      waiter.listener.ended(thrown(error));
    }
  }

  private lost(group: NodeGroup): void {
    if (group !== this.group) return;
    if (this.options.allocation !== "current") this.current = undefined;
    this.retire();
    void this.acquireNodes();
  }

  private retire(): void {
    if (this.group) this.retiring.push(this.group.end());
    this.group = undefined;
    this.queued = undefined;
  }
}

function thrown(value: Encoded): JobResult {
  return { at: now(), thrown: true, value };
}
