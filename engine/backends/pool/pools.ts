import type { AgentWorker, GpuGrant, Job, JobListener, JobResult, RunningJob } from "../../flow/backend.ts";
import type { CodeRef } from "../../flow/events.ts";
import type { Resources, RunInfo } from "../../flow/scope.ts";
import { pythonWorkerFor, spawnPooledPython, spawnPython, type PythonWorker } from "./python-channel.ts";
import type { Workers } from "../queue/slot-executor.ts";
import type { Batch } from "./batch.ts";
import type { Channel, ChannelEvents, Spawn } from "./channel.ts";
import { Pool } from "./pool.ts";
import { spawnOnGpus } from "./process-channel.ts";
import { deviceNote, localGpus } from "../gpus/devices.ts";
import type { GpuQueue } from "../gpus/gpu-queue.ts";

/** More than this start when a task needs them: a wide backend should not slow a small run's start. */
const MAX_EAGER = 8;

export interface Spawners {
  /** Absent on a backend that has no workers for JavaScript. */
  node?: Spawn;
  /** For JavaScript that has GPUs. Default: a process of this machine, since threads share their environment. */
  nodeOnGpus?: (events: ChannelEvents, devices: string[]) => Channel;
  python?: (events: ChannelEvents, worker: PythonWorker) => Channel;
}

/** One backend's workers on one host: a pool for Node, and one for each kind of Python worker. They share its slots. */
export class Pools implements Workers {
  /** Hears of the end of each task, but for those with GPUs. */
  onResult: ((job: Job, result: JobResult) => void) | undefined;
  private readonly node: Pool | undefined;
  private readonly python = new Map<string, Pool>();
  private readonly onGpus = new Map<string, Pool>();

  constructor(
    readonly size: number,
    private readonly spawners: Spawners,
    private readonly info: RunInfo,
    private readonly workDir: string,
  ) {
    this.node = spawners.node && this.newPool(spawners.node);
    if (!info.python?.campaign) this.node?.warm(Math.min(size, MAX_EAGER));
  }

  get gpus(): GpuQueue {
    return localGpus(this.info.dir);
  }

  prepare(code: CodeRef): void {
    this.poolFor(code).prepare(code.module);
  }

  run(job: Job, listener: JobListener, batch?: Batch): RunningJob {
    if (job.gpus) return this.gpuPool(job.code, job.resources, job.gpus, true).run(job, listener);
    return this.poolFor(job.code, job.resources).run(job, listener, batch);
  }

  agentWorker(code: CodeRef | null, gpus?: GpuGrant): AgentWorker {
    return (gpus ? this.gpuPool(code, undefined, gpus, false) : this.poolFor(code)).agentWorker();
  }

  async close(): Promise<void> {
    const pools = [this.node, ...this.python.values(), ...this.onGpus.values()];
    await Promise.all(pools.map(async (pool) => pool?.close()));
  }

  private poolFor(code: CodeRef | null | undefined, resources?: Resources): Pool {
    if (code?.runtime !== "python") return this.node as Pool;
    const worker = pythonWorkerFor(this.info, code, resources);
    const key = `${worker.cpus} ${worker.root}`;
    const spawn: Spawn = (events) => (this.spawners.python ?? spawnPooledPython)(events, worker);
    const pool = this.python.get(key) ?? this.newPool(spawn);
    this.python.set(key, pool);
    return pool;
  }

  private newPool(spawn: Spawn): Pool {
    const pool = new Pool(this.size, spawn, this.info, this.workDir);
    pool.onResult = (job, result) => this.onResult?.(job, result);
    return pool;
  }

  /** It keeps none warm: CUDA reads its devices once, and holds their memory until the process ends. */
  private gpuPool(
    code: CodeRef | null | undefined,
    resources: Resources | undefined,
    { devices }: GpuGrant,
    forTasks: boolean,
  ): Pool {
    const { python = spawnPython, nodeOnGpus = spawnOnGpus } = this.spawners;
    const worker = code?.runtime === "python" && { ...pythonWorkerFor(this.info, code, resources), devices };
    const key = JSON.stringify([forTasks, devices, worker && [worker.cpus, worker.root]]);
    const spawn: Spawn = (events) => {
      const heard = forTasks ? endingAfterOneJob(events) : events;
      const channel = worker ? python(heard, worker) : nodeOnGpus(heard, devices);
      return { ...channel, name: channel.name + deviceNote(devices) };
    };
    const pool = this.onGpus.get(key) ?? new Pool(0, spawn, this.info, this.workDir);
    this.onGpus.set(key, pool);
    return pool;
  }
}

/** The result then counts once the worker has exited, so the next task finds the devices empty. */
function endingAfterOneJob(events: ChannelEvents): ChannelEvents {
  return {
    ...events,
    message: (message) =>
      events.message(
        "result" in message ? { ...message, result: { ...message.result, last: true } } : message,
      ),
  };
}
