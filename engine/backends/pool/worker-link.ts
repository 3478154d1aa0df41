import type { AgentWorker, Job, JobListener, JobResult, RunningJob } from "../../flow/backend.ts";
import { BUILT_IN } from "../../flow/definitions.ts";
import { outputPath } from "../../flow/output-files.ts";
import type { RunInfo } from "../../flow/scope.ts";
import { now } from "../../system/clock.ts";
import type { Encoded } from "../../values/encoded.ts";
import { appendOutput } from "../os/output-capture.ts";
import { StateReceiver } from "../protocol/agent-states.ts";
import { afterDeadline, newDeadline } from "../protocol/batch-deadline.ts";
import { toRow } from "../protocol/batch-rows.ts";
import { portable, PROTOCOL_VERSION, versionMismatch } from "../protocol/messages.ts";
import type { FromWorker, ToWorker } from "../protocol/messages.ts";
import type { Batch } from "./batch.ts";
import type { Channel, Spawn } from "./channel.ts";
import { ScopeServer } from "./scope-server.ts";
import { loadFailure, workerLost, type WorkerEnd } from "./worker-failures.ts";

interface Current {
  id: number;
  job: Job;
  listener: JobListener;
  started: boolean;
  abortedFor?: Encoded;
}

/** The engine's end of the protocol with one worker, thread or process, which runs one job at a time. */
export class WorkerLink implements AgentWorker {
  readonly exited: Promise<void>;
  alive = true;
  /** Hears of each job's end before its listener does. `idle` is false while a batch goes on. */
  onResult: ((job: Job, result: JobResult, idle: boolean) => void) | undefined;
  private readonly channel: Channel;
  private readonly server = new ScopeServer((reply) => this.send(reply));
  /** True once loaded, false while loading, and otherwise why it could not be. */
  private readonly modules = new Map<string, boolean | { error: Encoded }>();
  private readonly ending: WorkerEnd = {};
  private readonly states = new StateReceiver();
  private greeted = false;
  private current: Current | undefined;
  private batch: Batch | undefined;
  private clearDeadline: (() => void) | undefined;
  private jobCount = 0;

  constructor(
    spawn: Spawn,
    private readonly info: RunInfo,
    private readonly workDir: string,
    owner?: number,
  ) {
    let exited: () => void;
    this.exited = new Promise((resolve) => {
      exited = resolve;
    });
    this.channel = spawn({
      message: (message) => (this.greeted ? this.receive(message) : this.greet(message)),
      output: (stream, data) => {
        const job = this.current?.job;
        if (job) appendOutput(outputPath(info.dir, job.uid, job.execution, stream), data);
      },
      exit: (how) => {
        this.ending.exit = how;
        this.alive = false;
        this.server.workerEnded();
        this.lose();
        exited();
      },
    });
    this.channel.hold(false);
    this.send({ t: "hello", protocol: PROTOCOL_VERSION, run: info, workDir, owner });
    this.load(BUILT_IN);
  }

  get refusal(): string | undefined {
    return this.ending.refusal;
  }

  has(module: string): boolean {
    return this.modules.get(module) === true;
  }

  load(module: string): void {
    if (this.modules.has(module)) return;
    this.modules.set(module, false);
    this.send({ t: "load", module });
  }

  run(job: Job, listener: JobListener, batch?: Batch): RunningJob {
    const current: Current = { id: this.jobCount + 1, job, listener, started: false };
    this.current = current;
    this.jobCount += 1 + (batch?.waiting ?? 0);
    this.batch = batch;
    this.channel.hold(true);
    this.load(moduleOf(job));
    if (this.ending.exit !== undefined) queueMicrotask(() => this.lose());
    else if (this.has(moduleOf(job))) this.start(current);
    else queueMicrotask(() => this.startIfLoaded());
    return this.control(current);
  }

  close(): Promise<void> {
    if (this.alive) {
      this.alive = false;
      this.channel.hold(true);
      this.channel.kill();
    }
    return this.exited;
  }

  private control(current: Current): RunningJob {
    const kill = (): void => void (this.current === current && this.close());
    const abort = (reason: Encoded): void => {
      // A worker that is still loading cannot hear a signal, and has done nothing that is worth a wait.
      if (!current.started) return kill();
      current.abortedFor = reason;
      this.send({ t: "abort", job: current.id, reason });
    };
    return { abort, kill, giveUp: (reason) => this.send({ t: "giveUp", job: current.id, reason }) };
  }

  private send(message: ToWorker): void {
    if (this.alive) this.channel.send(message);
  }

  private greet(message: FromWorker): void {
    this.greeted = true;
    // A worker can fail before it has said anything.
    if ("t" in message && (message.t === "crash" || message.t === "refused")) return this.receive(message);
    const version = "protocol" in message ? message.protocol : undefined;
    const refusal = versionMismatch(`The worker, ${this.channel.name},`, version, "the run");
    if (refusal === undefined) return;
    this.ending.refusal = refusal;
    void this.close();
  }

  private receive(message: FromWorker): void {
    if (Array.isArray(message))
      return this.heard({ at: message[0], thrown: false, value: message[2], took: message[1] }, true);
    switch (message.t) {
      case "hello":
        return;
      case "loaded":
        this.modules.set(message.module, message.error === undefined || { error: message.error });
        return this.startIfLoaded();
      case "result":
        return this.heard(this.states.unpack(message.result), message.next);
      case "declined":
        return this.startAlone(message.job);
      case "refused":
        this.ending.refusal = message.reason;
        return;
      case "crash":
        this.ending.crash = message.error;
        return void this.close();
      default:
        return this.server.receive(message);
    }
  }

  /** Once the worker is being ended by force, only its exit says that it has stopped. */
  private heard(result: JobResult, next: boolean | undefined): void {
    if (!this.alive) return;
    if (!result.last) return this.end(result, next);
    this.ending.last = result;
    void this.close();
  }

  /** Loading is no part of an attempt, so a timeout does not count it. */
  private startIfLoaded(): void {
    const { current } = this;
    if (!current || current.started || !this.alive) return;
    const status = this.modules.get(moduleOf(current.job));
    // Loading can take long, and the batch has not been sent.
    if (!status) this.recall();
    else if (status === true) this.start(current);
    else this.end(loadFailure(current.job, status.error));
  }

  private start(current: Current): void {
    const batch = this.batch && { jobs: this.batch.jobs().map(toRow), deadline: newDeadline() };
    this.begin(current, now());
    this.send({ t: "job", job: current.id, work: portable(current.job), batch });
    if (batch) this.clearDeadline = afterDeadline(batch.deadline, () => this.expire());
  }

  private expire(): void {
    const { batch } = this;
    this.channel.collect?.();
    if (this.batch === batch) this.recall();
  }

  private begin(current: Current, at: number): void {
    current.started = true;
    this.server.open(current.id, current.listener, current.job.type === "startup");
    current.listener.started(this.channel.name, at);
  }

  /** A job that the worker declines is on the record as started, so it runs here after all. */
  private startAlone(id: number): void {
    if (this.current?.id !== id) return;
    const { job, abortedFor } = this.current;
    this.send({ t: "job", job: id, work: portable(job) });
    if (abortedFor !== undefined) this.send({ t: "abort", job: id, reason: abortedFor });
    this.recall();
  }

  private recall(): void {
    const { batch } = this;
    this.clearDeadline?.();
    this.clearDeadline = undefined;
    this.batch = undefined;
    batch?.recall();
  }

  private lose(): void {
    const folders = { runDir: this.info.dir, workDir: this.workDir };
    const { current, ending } = this;
    if (current) this.end(ending.last ?? workerLost(current.job, this.channel.name, ending, folders));
  }

  private end(result: JobResult, next = false): void {
    const { current, batch } = this;
    if (!current) return;
    const goesOn = next && batch !== undefined && batch.waiting > 0;
    this.current = undefined;
    this.server.close();
    if (!goesOn) this.recall();
    this.onResult?.(current.job, result, !goesOn);
    current.listener.ended(result);
    if (goesOn) this.beginNext(batch, current.id + 1, result.at);
    else if (!this.current && this.alive) this.channel.hold(false);
  }

  private beginNext(batch: Batch, id: number, at: number): void {
    const member = batch.next();
    const current: Current = { id, job: member.job, listener: member.listener, started: false };
    this.current = current;
    this.begin(current, at);
    member.began(this.control(current));
  }
}

export function moduleOf(job: Job): string {
  return job.code?.module ?? BUILT_IN;
}
