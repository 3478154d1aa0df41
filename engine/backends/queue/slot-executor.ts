/**
 * The queue of every backend. Tasks wait here in the order of their depth and then of their arrival, and each is
 * dispatched once it has its slots. No more cpus are ever in use than the backend has.
 */
import type { AgentWorker, Executor, GpuGrant, Job, ReadyTask, Runner } from "../../flow/backend.ts";
import type { CodeRef } from "../../flow/events.ts";
import { GpuAgent } from "./gpu-agent.ts";
import type { GpuQueue } from "../gpus/gpu-queue.ts";
import { GpuTasks } from "./gpu-tasks.ts";
import { Slots, type Lease } from "./slots.ts";

/** What a backend adds to the queue. It starts whatever it is given, and need not count slots. */
export interface Workers extends Runner, Pick<Executor, "prepare" | "close"> {
  /** Absent where something else hands out the GPUs. */
  readonly gpus?: GpuQueue;
  /** Its workers are threads of one process, so only a command's program can be shown other devices than the rest. */
  readonly oneEnvironment?: boolean;
  agentWorker(code: CodeRef | null, gpus?: GpuGrant): AgentWorker;
  readonly local?: boolean;
  readonly keepsTime?: boolean;
  /**
   * For jobs that outlive the run's process: the execution as which an earlier process left this very job.
   * `run` then takes that one over.
   */
  inherited?(job: Job): number | undefined;
}

export class SlotExecutor implements Executor {
  readonly local: boolean;
  readonly keepsTime: boolean;
  readonly durable: boolean;
  protected readonly slots: Slots;
  private readonly gpuTasks: GpuTasks | undefined;

  /** `limit` is the number of slots, and may be Infinity. `laned` is whether the timeline draws a row for each. */
  constructor(
    limit: number,
    private readonly workers: Workers,
    laned = limit < Infinity,
  ) {
    this.local = workers.local ?? false;
    this.keepsTime = workers.keepsTime ?? false;
    this.durable = workers.inherited !== undefined;
    this.slots = new Slots(limit, (task, lease) => this.granted(task, lease), laned);
    this.gpuTasks = workers.gpus && new GpuTasks(workers.gpus, (task) => this.slots.putBack([task]));
  }

  submit(task: ReadyTask): void {
    this.slots.request(task);
  }

  dropCancelled(): void {
    this.slots.pump();
    this.workers.gpus?.advance();
  }

  withoutPrefetch<T>(fn: () => Promise<T>): Promise<T> {
    return fn();
  }

  prepare(code: CodeRef): void {
    this.workers.prepare(code);
  }

  agentWorker(code: CodeRef | null, gpus?: number): AgentWorker {
    const { workers } = this;
    if (!gpus || !workers.gpus?.divides()) return workers.agentWorker(code);
    this.warnOfOneEnvironment();
    return new GpuAgent(workers.gpus, gpus, (grant) => workers.agentWorker(code, grant));
  }

  close(): Promise<void> {
    return this.workers.close();
  }

  protected runnerOn(_lease: Lease): Runner {
    return this.workers;
  }

  private granted(task: ReadyTask, lease: Lease): void {
    const gpus = task.request.resources?.gpus;
    if (gpus && this.workers.gpus?.divides()) {
      if (!task.request.command) this.warnOfOneEnvironment();
      return this.gpuTasks?.start(task, gpus, lease, this.workers);
    }
    if (task.detained()) return lease.release();
    const job = task.nextJob();
    job.execution = this.workers.inherited?.(job) ?? job.execution;
    task.dispatch(job, lease, this.runnerOn(lease));
  }

  private warnOfOneEnvironment(): void {
    if (!this.workers.oneEnvironment) return;
    this.workers.gpus?.warnOnce(
      "A function or an agent that asks for gpus runs in the campaign's own process, which has one environment. It waits its turn, but sees all of the run's GPUs. To give it devices of its own, run it on processes().",
    );
  }
}
