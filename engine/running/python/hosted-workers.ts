import { localGpus } from "../../backends/gpus/devices.ts";
import { poolSize, taskFolders, type PoolOptions } from "../../backends/local-options.ts";
import type { Channel, ChannelEvents } from "../../backends/pool/channel.ts";
import { Pool } from "../../backends/pool/pool.ts";
import { withPrograms } from "../../backends/pool/program-channel.ts";
import { SlotExecutor } from "../../backends/queue/slot-executor.ts";
import type { Backend, JobListener } from "../../flow/backend.ts";
import type { CampaignProcess } from "./campaign-process.ts";
import type { HostedMessage } from "./messages.ts";

/** A Python campaign's `inline` and `threads`: workers that are threads of its own process. */
export class HostedWorkers {
  /** By worker, the uid of the job that it is running. */
  readonly running = new Map<number, string>();
  private readonly workers = new Map<number, ChannelEvents>();
  private count = 0;
  private lostHow: string | undefined;

  constructor(private readonly process: CampaignProcess) {}

  backend(kind: "inline" | "threads", options: PoolOptions): Backend {
    const size = poolSize(kind, options);
    const slots = kind === "inline" ? null : size;
    const spawn = withPrograms((events) => this.spawn(events, kind === "inline"));
    return {
      kind,
      slots,
      open: (run) => {
        const pool = new Pool(size, spawn, run, taskFolders(run, options));
        return new SlotExecutor(slots ?? Infinity, {
          gpus: localGpus(run.dir),
          oneEnvironment: true,
          run: (job, listener) => pool.run(job, this.fatalOnceLost(listener)),
          prepare() {},
          agentWorker: () => pool.agentWorker(),
          close: () => pool.close(),
        });
      },
    };
  }

  receive(hosted: HostedMessage): void {
    const events = this.workers.get(hosted.worker);
    if (hosted.t === "output") return events?.output(hosted.stream, hosted.data);
    if ("result" in hosted.message) this.running.delete(hosted.worker);
    events?.message(hosted.message);
  }

  lost(): void {
    this.lostHow = "ended with the campaign's process.";
    for (const worker of this.workers.keys()) this.end(worker, this.lostHow);
  }

  /** No worker can take the place of one that ended with the process, so a retry would only keep the run waiting. */
  private fatalOnceLost(listener: JobListener): JobListener {
    return {
      scope: listener.scope,
      started: (worker, at) => listener.started(worker, at),
      ended: (result) => listener.ended(this.lostHow === undefined ? result : { ...result, fatal: true }),
    };
  }

  private spawn(events: ChannelEvents, inline: boolean): Channel {
    this.count++;
    const { count: worker, lostHow, process } = this;
    this.workers.set(worker, events);
    if (lostHow !== undefined) setImmediate(() => this.end(worker, lostHow));
    return {
      name: inline ? "campaign's process" : `thread ${worker}`,
      send: (message) => {
        if (message.t === "job") this.running.set(worker, message.work.uid);
        process.send({ t: "worker", worker, inline, message });
      },
      hold() {},
      // A thread cannot be ended, only given up.
      kill: () => {
        process.send({ t: "worker", worker, inline, message: null });
        setImmediate(() => this.end(worker, "was given up."));
      },
    };
  }

  private end(worker: number, how: string): void {
    const events = this.workers.get(worker);
    this.workers.delete(worker);
    this.running.delete(worker);
    events?.exit(how);
  }
}
