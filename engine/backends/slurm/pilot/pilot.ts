/**
 * `slurm({ mode: "pilot" })`: pools of workers on the nodes of an allocation, reached through one srun for each node.
 * An allocation that the run asked for is given back however the run's process ends, and never while work runs in it.
 */
import { isDeepStrictEqual } from "node:util";
import { now } from "../../../system/clock.ts";
import type {
  AgentWorker,
  GpuGrant,
  Job,
  JobListener,
  JobResult,
  RunningJob,
} from "../../../flow/backend.ts";
import { messageOf, TaskFailed } from "../../../flow/errors.ts";
import type { CodeRef, Placement } from "../../../flow/events.ts";
import { asyncContext } from "../../../flow/async-context.ts";
import { describe } from "../../../flow/future.ts";
import type { RunInfo } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { GpuQueue } from "../../gpus/gpu-queue.ts";
import { warnRun } from "../../os/output-capture.ts";
import { refuse } from "../../queue/unstarted.ts";
import type { Workers } from "../../queue/slot-executor.ts";
import type { PilotOptions } from "../client/options.ts";
import { borrowed, NewAllocation } from "./allocation.ts";
import { NodeGroup, type PilotNode } from "./node-group.ts";
import { Occupancy } from "./occupancy.ts";
import type { PilotPlan } from "./plan.ts";

const MAX_TRIES = 3;
/** For this long a pilot that failed fails new tasks at once, or each would go through the queue to learn the same. */
const FAILURE_STANDS_MS = 60_000;
const DEFAULT_IDLE_MINUTES = 10;
const NO_TIME = "too little time left in the campaign's job";

/** Starts a job on a node. `gpus` are its devices as that node names them. */
type Start = (occupancy: Occupancy, node: PilotNode, gpus: GpuGrant | undefined) => RunningJob;

interface Waiter {
  job: Job;
  listener: JobListener;
  start: Start;
  running?: RunningJob;
}

/** Runs tasks and agents in an allocation, which it asks for whenever there is work that has none to run in. */
export class Pilot implements Workers {
  /** Its devices are positions in a node's list, so they hold for whichever allocation the pilot has. */
  readonly gpus: GpuQueue;
  private readonly waiters = new Set<Waiter>();
  /** By module. */
  private readonly prepared = new Map<string, CodeRef>();
  /** By a task's name, the least time in which one has succeeded. */
  private readonly shortestMs = new Map<string, number>();
  private readonly retiring: Promise<void>[] = [];
  /** Those that had too little time left for a task. They take what still fits while their own tasks finish. */
  private readonly draining = new Set<NodeGroup>();
  private group: NodeGroup | undefined;
  private current: string | undefined;
  private queued: Placement | undefined;
  private failure: { error: Encoded; until: number } | undefined;
  private warnedOfTime = false;
  private closed = false;

  constructor(
    private readonly options: PilotOptions,
    private readonly plan: PilotPlan,
    private readonly info: RunInfo,
  ) {
    this.current = plan.current;
    const positions = Array.from({ length: plan.gpus ?? 0 }, (_, index) => String(index));
    this.gpus = new GpuQueue(
      () => Array.from({ length: plan.nodes }, () => positions),
      "The pilot's gpus option does not say how many GPUs a node has",
    );
  }

  prepare(code: CodeRef): void {
    this.prepared.set(code.module, code);
    for (const { pool } of this.group?.nodes ?? []) pool.prepare(code);
  }

  run(job: Job, listener: JobListener): RunningJob {
    const cpus = job.resources?.cpus ?? 1;
    return this.onNode(job, listener, (occupancy, node, gpus) => {
      node.load += cpus;
      const tracked = occupancy.track(listener, (tookMs) => {
        node.load -= cpus;
        if (tookMs < (this.shortestMs.get(job.name) ?? Infinity)) this.shortestMs.set(job.name, tookMs);
      });
      return node.pool.run({ ...job, gpus }, tracked);
    });
  }

  agentWorker(code: CodeRef | null): AgentWorker {
    let home: AgentWorker | undefined;
    return {
      get alive() {
        return home?.alive !== false;
      },
      run: (job, listener) =>
        home?.run(job, listener) ??
        this.onNode(job, listener, (occupancy, node, gpus) => {
          node.load++;
          home = occupancy.house(node.pool.agentWorker(code, gpus), listener.agent, () => node.load--);
          return home.run(job, listener);
        }),
      close: async () => home?.close(),
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const group of [this.group, ...this.draining]) if (group) this.retire(group);
    await Promise.all(this.retiring);
  }

  private onNode(job: Job, listener: JobListener, start: Start): RunningJob {
    const waiter: Waiter = { job, listener, start };
    this.place(waiter);
    return {
      abort: (reason) => {
        if (!this.waiters.delete(waiter)) return waiter.running?.abort(reason);
        this.group?.hold(this.waiters.size > 0);
        queueMicrotask(() => listener.ended(thrown(reason)));
      },
      kill: () => waiter.running?.kill(),
    };
  }

  /** `fresh` is for an allocation that has just begun: no other would have more time. */
  private place(waiter: Waiter, fresh = false): void {
    const { job, listener } = waiter;
    const newest = this.group?.nodes.length ? this.group : undefined;
    const askedMs = (job.resources?.timeMinutes ?? 0) * 60_000;
    if (newest && askedMs > newest.time.limit) {
      const message = `Task "${job.name}" asks for timeMinutes: ${askedMs / 60_000}, and its pilot's job has a limit of ${newest.time.limit / 60_000}. Give that job more time, or run the task on slurm({ mode: "jobs" }).`;
      waiter.running = refuse(listener, message);
      return;
    }
    if (newest && fresh) return this.begin(waiter, newest);
    const home = [newest, ...this.draining].find((group) => group && this.hasTime(group, job, askedMs));
    if (home) return this.begin(waiter, home);
    this.waiters.add(waiter);
    if (newest?.isBorrowed) return this.waitForItsEnd(newest, listener);
    if (newest) this.drain(newest);
    if (this.queued) listener.placed?.(this.queued);
    // The pilot's processes serve the run, and are not programs of the task that first asked for one.
    asyncContext.run(undefined, () => queueMicrotask(() => void this.acquireNodes()));
  }

  private hasTime(group: NodeGroup, job: Job, askedMs: number): boolean {
    if (group.nodes.length === 0) return false;
    if (job.type === "startup") return group === this.group;
    // A guess may cost a wait for another allocation, but must not keep a task from the only one.
    const neededMs = askedMs || (group.isBorrowed ? 0 : (this.shortestMs.get(job.name) ?? 0));
    return group.time.covers(neededMs);
  }

  private begin(waiter: Waiter, group: NodeGroup): void {
    const { job, listener } = waiter;
    const node = group.nodes[job.gpus?.host ?? -1] ?? group.idlest();
    listener.placed?.({ job: group.allocation.id ?? null, node: node.name, reason: null, requeues: 0 });
    const devices = job.gpus?.devices.flatMap((position) => node.devices[Number(position)] ?? []) ?? [];
    if (job.gpus && node.devices.length === 0) {
      this.gpus.warnOnce(
        `Slurm sets no CUDA_VISIBLE_DEVICES on ${node.name}, so work that asks for gpus waits its turn there, but has no devices of its own.`,
      );
    } else if (job.gpus && devices.length < job.gpus.devices.length) {
      const message = `"${job.name}" cannot have its GPUs: the pilot counts on ${this.plan.gpus}, and CUDA_VISIBLE_DEVICES on ${node.name} is ${node.devices.join()}. Check the pilot's gpus and setup.`;
      waiter.running = refuse(listener, message);
      return;
    }
    const gpus = job.gpus && devices.length > 0 ? { ...job.gpus, devices } : undefined;
    waiter.running = waiter.start(group.occupancy, node, gpus);
  }

  /** Another allocation would not help, since the campaign itself ends with this one. */
  private waitForItsEnd(group: NodeGroup, listener: JobListener): void {
    listener.placed?.({ job: null, node: null, reason: NO_TIME, requeues: 0 });
    group.hold(true);
    if (!this.warnedOfTime)
      warnRun(
        `Job ${group.allocation.id}, which the campaign runs in, has ${Math.floor(group.time.left / 60_000)} min left. Tasks that need longer are not started. Resume the run in a new job.`,
      );
    this.warnedOfTime = true;
  }

  private drain(group: NodeGroup): void {
    this.group = undefined;
    this.draining.add(group);
    group.occupancy.drain();
  }

  private async acquireNodes(): Promise<void> {
    for (let tries = 1; !this.group && !this.closed && this.waiters.size > 0; tries++) {
      if (this.failure && now() < this.failure.until) return this.failWaiters(this.failure.error);
      const group = this.newGroup();
      this.group = group;
      let message: string;
      try {
        const problem = await group.start(() => this.lost(group));
        if (problem === undefined) return this.started(group);
        message = `The pilot was tried ${tries} times. Its last job, ${group.allocation.id ?? "which has no id"}, ${problem}`;
      } catch (error) {
        message = `Slurm did not take the pilot's job: ${messageOf(error)}`;
        tries = MAX_TRIES;
      }
      this.retire(group);
      if (tries === MAX_TRIES)
        this.failure = {
          error: describe(new TaskFailed("submission", message)),
          until: now() + FAILURE_STANDS_MS,
        };
    }
  }

  private newGroup(): NodeGroup {
    const { options, plan, info, current } = this;
    const { nodes, cpus } = plan;
    // In place of the campaign's own job, it must have that job's GPUs.
    const gpus = options.gpus ?? (plan.current && !options.directives ? plan.gpus : undefined);
    const allocation =
      current === undefined
        ? new NewAllocation({ ...options, nodes, cpus, gpus }, info.dir, (to) => this.show(to))
        : borrowed(current);
    const idleMinutes = current === undefined ? (options.idleMinutes ?? DEFAULT_IDLE_MINUTES) : Infinity;
    const occupancy = new Occupancy(idleMinutes * 60_000, options.idleMinutes !== undefined, () => {
      const why = group === this.group ? "is idle" : "has too little time left";
      warnRun(`The pilot's job ${allocation.id} ${why}, and is given back. Further work gets a new one.`);
      this.retire(group);
    });
    const group = new NodeGroup(allocation, occupancy, plan, options, info);
    return group;
  }

  private show(placement: Placement): void {
    if (isDeepStrictEqual(placement, this.queued)) return;
    this.queued = placement;
    for (const { listener } of this.waiters) listener.placed?.(placement);
  }

  private started(group: NodeGroup): void {
    this.queued = undefined;
    for (const code of this.prepared.values()) this.prepare(code);
    const waiters = Array.from(this.waiters);
    this.waiters.clear();
    for (const waiter of waiters) this.place(waiter, !group.isBorrowed);
    // Its tasks may all have been cancelled meanwhile.
    group.occupancy.startTimer();
  }

  private failWaiters(error: Encoded): void {
    for (const waiter of this.waiters) {
      this.waiters.delete(waiter);
      waiter.listener.ended(thrown(error));
    }
  }

  private lost(group: NodeGroup): void {
    if (group === this.group && this.options.allocation !== "current") this.current = undefined;
    this.retire(group);
    void this.acquireNodes();
  }

  private retire(group: NodeGroup): void {
    this.retiring.push(group.end());
    this.draining.delete(group);
    if (group !== this.group) return;
    this.group = undefined;
    this.queued = undefined;
  }
}

function thrown(value: Encoded): JobResult {
  return { at: now(), thrown: true, value };
}
