import { now } from "../clock.ts";
import type { Job, JobListener, JobResult, Runner, RunningJob } from "../flow/backend.ts";
import { BUILT_IN } from "../flow/definitions.ts";
import { messageOf, TaskFailed } from "../flow/errors.ts";
import { describe } from "../flow/future.ts";
import { outputPath } from "../flow/output-files.ts";
import type { RunInfo } from "../flow/scope.ts";
import { decode } from "../values/decode.ts";
import type { Encoded } from "../values/encoded.ts";
import type { Channel, FromWorker, Spawn, ToWorker } from "./messages.ts";
import { appendOutput } from "./output-capture.ts";
import { ScopeServer } from "./scope-server.ts";

interface Current {
  id: number;
  job: Job;
  listener: JobListener;
  started: boolean;
}

/** One worker, thread or process, which runs one job at a time. */
export class WorkerLink implements Runner {
  readonly exited: Promise<void>;
  alive = true;
  private readonly channel: Channel;
  private readonly server = new ScopeServer((reply) => this.send(reply));
  /** True once loaded, false while loading, and otherwise why it could not be. */
  private readonly modules = new Map<string, boolean | { error: Encoded }>();
  private current: Current | undefined;
  private crash: Encoded | undefined;
  private farewell: string | undefined;
  private count = 0;

  constructor(
    spawn: Spawn,
    private readonly info: RunInfo,
    workDir: string,
  ) {
    let exited: () => void;
    this.exited = new Promise((resolve) => (exited = resolve));
    this.channel = spawn({
      message: (message) => this.receive(message),
      output: (stream, data) => {
        const job = this.current?.job;
        if (job) appendOutput(outputPath(info.dir, job.uid, job.execution, stream), data);
      },
      exit: (how) => {
        this.farewell = how;
        this.alive = false;
        this.server.workerEnded();
        this.lose();
        exited();
      },
    });
    this.channel.hold(false);
    this.send({ t: "hello", run: info, workDir });
    this.load(BUILT_IN);
  }

  has(module: string): boolean {
    return this.modules.get(module) === true;
  }

  load(module: string): void {
    if (this.modules.has(module)) return;
    this.modules.set(module, false);
    this.send({ t: "load", module });
  }

  run(job: Job, listener: JobListener): RunningJob {
    const current = (this.current = { id: ++this.count, job, listener, started: false });
    this.channel.hold(true);
    this.load(moduleOf(job));
    if (this.farewell !== undefined) queueMicrotask(() => this.lose());
    else if (this.has(moduleOf(job))) this.start(current);
    else queueMicrotask(() => this.startIfLoaded());
    const kill = (): void => void (this.current === current && this.close());
    return {
      // A worker that is still loading cannot hear a signal, and has done nothing that is worth a wait.
      abort: (reason) => (current.started ? this.send({ t: "abort", job: current.id, reason }) : kill()),
      kill,
    };
  }

  close(): Promise<void> {
    if (this.alive) {
      this.alive = false;
      this.channel.hold(true);
      this.channel.kill();
    }
    return this.exited;
  }

  private send(message: ToWorker): void {
    if (this.alive) this.channel.send(message);
  }

  private receive(message: FromWorker): void {
    switch (message.t) {
      case "loaded":
        this.modules.set(message.module, message.error === undefined || { error: message.error });
        return this.startIfLoaded();
      case "result":
        // Once it is being ended by force, only its exit says that it has stopped.
        return this.alive ? this.end(message.result) : undefined;
      case "crash":
        this.crash = message.error;
        return void this.close();
      default:
        return this.server.receive(message);
    }
  }

  /** Loading is no part of an attempt, so a timeout does not count it. */
  private startIfLoaded(): void {
    const { current } = this;
    const status = current && this.modules.get(moduleOf(current.job));
    if (!current || current.started || !status || !this.alive) return;
    if (status === true) return this.start(current);
    const cause = decode(status.error);
    const message = `A worker could not load the module of "${current.job.name}": ${messageOf(cause)}`;
    const value = describe(new TaskFailed("submission", message, { cause }));
    this.end({ at: now(), thrown: true, value, hopeless: true });
  }

  private start(current: Current): void {
    const { id, job, listener } = current;
    current.started = true;
    this.server.open(id, listener.scope);
    listener.started(this.channel.name);
    this.send({ t: "job", job: id, work: { ...job, local: undefined } });
  }

  private lose(): void {
    if (!this.current) return;
    const { name, uid } = this.current.job;
    const cause = this.crash === undefined ? undefined : decode(this.crash, { dir: this.info.dir });
    const how =
      this.crash === undefined
        ? this.farewell
        : `was ended by an error that nothing caught: ${messageOf(cause)}`;
    const message = `The worker that ran ${name} (${uid}), ${this.channel.name}, ${how}`;
    const error = new TaskFailed("lost_worker", message, cause === undefined ? {} : { cause });
    this.end({ at: now(), thrown: true, value: describe(error), lost: true });
  }

  private end(result: JobResult): void {
    const { current } = this;
    if (!current) return;
    this.current = undefined;
    if (current.started && current.job.type !== "startup") this.server.close(current.id);
    current.listener.ended(result);
    if (!this.current && this.alive) this.channel.hold(false);
  }
}

export function moduleOf(job: Job): string {
  return job.code?.module ?? BUILT_IN;
}
