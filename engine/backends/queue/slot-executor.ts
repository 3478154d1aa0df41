/**
 * The queue of every backend. Tasks wait here in the order of their depth and then of their arrival, and each is
 * dispatched once it has its slots. No more cpus are ever in use than the backend has.
 */
import type { AgentWorker, Executor, Job, ReadyTask, Runner } from "../../flow/backend.ts";
import type { CodeRef } from "../../flow/events.ts";
import { Slots, type Lease } from "./slots.ts";

/** What a backend adds to the queue. It starts whatever it is given, and need not count slots. */
export interface Workers extends Runner, Pick<Executor, "prepare" | "agentWorker" | "close"> {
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
  }

  submit(task: ReadyTask): void {
    this.slots.request(task);
  }

  dropCancelled(): void {
    this.slots.pump();
  }

  withoutPrefetch<T>(fn: () => Promise<T>): Promise<T> {
    return fn();
  }

  prepare(code: CodeRef): void {
    this.workers.prepare(code);
  }

  agentWorker(code: CodeRef | null): AgentWorker {
    return this.workers.agentWorker(code);
  }

  close(): Promise<void> {
    return this.workers.close();
  }

  protected runnerOn(_lease: Lease): Runner {
    return this.workers;
  }

  private granted(task: ReadyTask, lease: Lease): void {
    if (task.detained()) return lease.release();
    const job = task.nextJob();
    job.execution = this.workers.inherited?.(job) ?? job.execution;
    task.dispatch(job, lease, this.runnerOn(lease));
  }
}
