import type { AgentWorker, GpuGrant, Job, JobListener, RunningJob } from "../../flow/backend.ts";
import { messageOf } from "../../flow/errors.ts";
import { now } from "../../system/clock.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { GpuHold, GpuQueue, GpuRequest } from "../gpus/gpu-queue.ts";
import { refuse } from "./unstarted.ts";

/** The worker of an agent that asks for GPUs. It starts once it has them, and keeps them until it has exited. */
export class GpuAgent implements AgentWorker {
  private worker: AgentWorker | undefined;
  private hold: GpuHold | undefined;

  constructor(
    private readonly queue: GpuQueue,
    private readonly gpus: number,
    private readonly open: (grant: GpuGrant) => AgentWorker,
  ) {}

  get alive(): boolean {
    return this.worker?.alive !== false;
  }

  run(job: Job, listener: JobListener): RunningJob {
    if (this.worker) return this.worker.run({ ...job, gpus: this.hold?.grant }, listener);
    let running: RunningJob | undefined;
    let cancelled = false;
    const request: GpuRequest = {
      gpus: this.gpus,
      depth: Infinity,
      isAgent: true,
      cancelled: () => cancelled,
      wake: () => {
        if (this.queue.isTurnOf(request)) running = this.startUp(request, job, listener);
      },
    };
    const abort = (reason: Encoded): void => {
      if (running || cancelled) return running?.abort(reason);
      cancelled = true;
      this.queue.leave(request);
      queueMicrotask(() => listener.ended({ at: now(), thrown: true, value: reason }));
    };
    request.wake();
    return { abort, kill: () => running?.kill() };
  }

  async close(): Promise<void> {
    const { hold } = this;
    // Its successor may ask before it has exited.
    if (hold) hold.permanent = false;
    await this.worker?.close();
    if (hold) this.queue.release(hold);
  }

  private startUp(request: GpuRequest, job: Job, listener: JobListener): RunningJob {
    const hold = this.queue.take(request);
    if (typeof hold === "string") return refuse(listener, `Agent "${job.name}" ${hold}`);
    this.hold = hold;
    try {
      this.worker = this.open(hold.grant);
    } catch (error) {
      return refuse(listener, `No worker could be started: ${messageOf(error)}`);
    }
    return this.run(job, listener);
  }
}
