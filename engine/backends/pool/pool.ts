/**
 * The engine's side of its workers. A `Pool` keeps those of one kind, a `WorkerLink` speaks the protocol with one of them over a
 * `Channel`, and a `BatchingExecutor` sends short tasks in batches.
 *
 * A worker runs one job at a time. A job of a batch runs on that worker or is returned to the queue, never both.
 */
import { now } from "../../system/clock.ts";
import { Fence } from "../../system/fence.ts";
import type { AgentWorker, Job, JobListener, JobResult, RunningJob } from "../../flow/backend.ts";
import { messageOf, TaskFailed } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import type { RunInfo } from "../../flow/scope.ts";
import type { Batch } from "./batch.ts";
import type { Spawn } from "./channel.ts";
import { endAtOnce, refused } from "../queue/unstarted.ts";
import { moduleOf, WorkerLink } from "./worker-link.ts";

/** Keeps workers warm. It can hold more than its size while tasks wait for tasks of their own. */
export class Pool {
  /** Hears of the end of each task. */
  onResult: ((job: Job, result: JobResult) => void) | undefined;
  private readonly links = new Set<WorkerLink>();
  private readonly modules = new Set<string>();
  private readonly owner: number | undefined;
  private idle: WorkerLink[] = [];
  private closed = false;
  /** Why a worker could not be used. It holds for all, so no other is started. */
  private refusal: string | undefined;

  constructor(
    readonly size: number,
    private readonly spawn: Spawn,
    private readonly info: RunInfo,
    private readonly workDir: string,
  ) {
    this.owner = Fence.of(info.dir).owner;
  }

  /** Starts workers ahead of their first tasks. */
  warm(count: number): void {
    while (this.links.size < count) this.idle.push(this.create());
  }

  prepare(module: string): void {
    this.modules.add(module);
    if (this.refusal === undefined) this.warm(1);
    for (const link of this.idle) link.load(module);
  }

  run(job: Job, listener: JobListener, batch?: Batch): RunningJob {
    if (this.refusal !== undefined) return endAtOnce(listener, refused(this.refusal), batch);
    let link: WorkerLink;
    try {
      link = this.take(moduleOf(job));
    } catch (cause) {
      const error = new TaskFailed("submission", `No worker could be started: ${messageOf(cause)}`, {
        cause,
      });
      return endAtOnce(listener, { at: now(), thrown: true, value: describe(error) }, batch);
    }
    link.onResult ??= (ended, result, idle) => {
      this.onResult?.(ended, result);
      if (idle) this.putBack(link);
    };
    return link.run(job, listener, batch);
  }

  /** The agent gets a worker that is already warm, and the pool a new one. */
  agentWorker(): AgentWorker {
    const spare = this.idle.length > 0;
    const link = this.take("");
    link.onResult = undefined;
    if (spare && !this.closed) this.idle.unshift(this.create());
    return link;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.links].map((link) => link.close()));
  }

  private putBack(link: WorkerLink): void {
    if (link.alive && this.idle.length < this.size) this.idle.push(link);
    else void link.close();
  }

  private take(module: string): WorkerLink {
    const ready = this.idle.findLastIndex((link) => link.alive && link.has(module));
    if (ready !== -1) return this.idle.splice(ready, 1)[0] as WorkerLink;
    this.idle = this.idle.filter((link) => link.alive);
    return this.idle.pop() ?? this.create();
  }

  private create(): WorkerLink {
    const link = new WorkerLink(this.spawn, this.info, this.workDir, this.owner);
    this.links.add(link);
    void link.exited.then(() => {
      this.links.delete(link);
      this.refusal ??= link.refusal;
    });
    for (const module of this.modules) link.load(module);
    return link;
  }
}
