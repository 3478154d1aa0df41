import { now } from "../../system/clock.ts";
import type { Followers, Job, JobListener, JobResult, Runner, RunningJob } from "../../flow/backend.ts";
import { BUILT_IN } from "../../flow/definitions.ts";
import { messageOf, TaskFailed } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { outputPath } from "../../flow/output-files.ts";
import type { RunInfo } from "../../flow/scope.ts";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { afterDeadline, newDeadline } from "../protocol/batch-deadline.ts";
import { packFollowers } from "../protocol/followers.ts";
import { blameFullDisk } from "../os/full-disk.ts";
import type { Channel, FromWorker, Spawn, ToWorker } from "../protocol/messages.ts";
import { appendOutput } from "../os/output-capture.ts";
import { ScopeServer } from "./scope-server.ts";

interface Current {
  id: number;
  job: Job;
  listener: JobListener;
  /** When it started, once it has. */
  started?: number;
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
  private followers: Followers | undefined;
  private stopRecall: (() => void) | undefined;
  private onFree: (() => void) | undefined;
  private aborted: Extract<ToWorker, { reason: Encoded }> | undefined;
  private crash: Encoded | undefined;
  private farewell: string | undefined;
  private count = 0;

  constructor(
    spawn: Spawn,
    private readonly info: RunInfo,
    private readonly workDir: string,
    owner?: number,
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
    this.send({ t: "hello", run: info, workDir, owner });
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

  /** `onFree` is called just before the end of the last job is told. */
  run(job: Job, listener: JobListener, followers?: Followers, onFree?: () => void): RunningJob {
    const current: Current = (this.current = { id: this.count + 1, job, listener });
    this.count += 1 + (followers?.left ?? 0);
    this.followers = followers;
    this.onFree = onFree;
    this.channel.hold(true);
    this.load(moduleOf(job));
    if (this.farewell !== undefined) queueMicrotask(() => this.lose());
    else if (this.has(moduleOf(job))) this.start(current);
    else queueMicrotask(() => this.startIfLoaded());
    return this.control(current.id);
  }

  close(): Promise<void> {
    if (this.alive) {
      this.alive = false;
      this.channel.hold(true);
      this.channel.kill();
    }
    return this.exited;
  }

  private control(id: number): RunningJob {
    const kill = (): void => void (this.current?.id === id && this.close());
    const abort = (reason: Encoded): void => {
      // A worker that is still loading cannot hear a signal, and has done nothing that is worth a wait.
      if (this.current?.id === id && this.current.started === undefined) return kill();
      this.aborted = { t: "abort", job: id, reason };
      this.send(this.aborted);
    };
    return { abort, kill, giveUp: (reason) => this.send({ t: "giveUp", job: id, reason }) };
  }

  private send(message: ToWorker): void {
    if (this.alive) this.channel.send(message);
  }

  private receive(message: FromWorker): void {
    if (Array.isArray(message)) {
      const result = { at: message[0], thrown: false, value: message[2], took: message[1], followed: true };
      return this.alive ? this.end(result) : undefined;
    }
    switch (message.t) {
      case "loaded":
        this.modules.set(message.module, message.error === undefined || { error: message.error });
        return this.startIfLoaded();
      case "result":
        // Once it is being ended by force, only its exit says that it has stopped.
        return this.alive ? this.end(message.result) : undefined;
      case "declined":
        return this.startAlone(message.job);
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
    if (!current || current.started !== undefined || !this.alive) return;
    // Loading can take long, and they have not been sent.
    if (!status) return this.recall();
    if (status === true) return this.start(current);
    const cause = decode(status.error);
    const message = `A worker could not load the module of "${current.job.name}": ${messageOf(cause)}`;
    const value = describe(new TaskFailed("submission", message, { cause }));
    this.end({ at: now(), thrown: true, value, hopeless: true });
  }

  private start(current: Current): void {
    const jobs = this.followers?.left ? packFollowers(this.followers.jobs) : undefined;
    const convoy = jobs === undefined ? undefined : { jobs, deadline: newDeadline() };
    this.begin(current, now());
    this.send({ t: "job", job: current.id, work: portable(current.job), convoy });
    if (convoy) this.stopRecall = afterDeadline(convoy.deadline, () => this.expire());
  }

  private expire(): void {
    const { followers } = this;
    this.channel.collect?.();
    if (this.followers === followers) this.recall();
  }

  private begin(current: Current, at: number): void {
    current.started = at;
    this.server.open(current.id, current.listener, current.job.type === "startup");
    current.listener.started(this.channel.name, at);
  }

  /** It is on the record as started, so it runs here after all. */
  private startAlone(id: number): void {
    if (this.current?.id !== id) return;
    this.send({ t: "job", job: id, work: portable(this.current.job) });
    if (this.aborted?.job === id) this.send(this.aborted);
    this.recall();
  }

  private recall(): void {
    const { followers } = this;
    this.stopRecall?.();
    this.followers = this.stopRecall = undefined;
    followers?.recall();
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
    const value = describe(blameFullDisk(error, [this.workDir, this.info.dir]));
    this.end({ at: now(), thrown: true, value, lost: true });
  }

  private end(result: JobResult): void {
    const { current, followers } = this;
    if (!current) return;
    this.current = undefined;
    this.server.close();
    if (result.followed && followers?.left) {
      const id = current.id + 1;
      const job = followers.jobs.at(-followers.left) as Job;
      current.listener.ended(result);
      return this.begin((this.current = { id, job, listener: followers.next(this.control(id)) }), result.at);
    }
    result.followed = false;
    this.recall();
    this.onFree?.();
    current.listener.ended(result);
    if (!this.current && this.alive) this.channel.hold(false);
  }
}

function portable(job: Job): Job {
  return { ...job, local: undefined };
}

export function moduleOf(job: Job): string {
  return job.code?.module ?? BUILT_IN;
}
