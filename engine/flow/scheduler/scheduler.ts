/**
 * The scheduler of one run: it decides when each piece of work runs, and what replay gives in its place.
 *
 * - An outcome is recorded before it is released, and outcomes are released in groups that a replay repeats.
 * - All work has an owner, which ends after it, and whose cancellation reaches it.
 * - A task that is ready goes to its backend's executor. How that queues it and sends it is not known here.
 */
import { rootKey } from "../../identity/keys/fingerprint.ts";
import { Agents } from "./agents.ts";
import type { Backend } from "../backend.ts";
import { BUILT_IN, type Definition } from "../definitions.ts";
import type { CodeRef, FlowEvent, Place, Runtime, WorkKind } from "../events.ts";
import { asyncContext } from "../async-context.ts";
import { describe, unpack } from "../future.ts";
import { LocalScope } from "./local-scope.ts";
import { Metrics } from "./metrics.ts";
import { RootOwner, type Owner } from "./owner.ts";
import { PendingStarts } from "./pending-starts.ts";
import type { Past } from "../past.ts";
import type { ResultCache } from "./result-cache.ts";
import type { Held, Note, Outcome, RunInfo } from "../scope.ts";
import { Settlement } from "./settlement.ts";
import { OpenBackends } from "./open-backends.ts";
import type { TaskWork } from "./task-work.ts";
import { WorkerModules } from "./worker-modules.ts";
import { uidOf } from "../uid.ts";

export interface Recorder {
  record(event: FlowEvent): void;
  note(note: Note, owner: string | null, place: Place | undefined): void;
  /** When it returns, all that was recorded would survive a kill, and if `durably` a power cut, or `fail` has been called. */
  flush(durably?: boolean): void;
}

/** Where workers get users' code from. */
export interface CodeSource {
  /** The module from which a worker can load what this thread knows as `code`. */
  locate(code: CodeRef): Promise<string>;
  /** The user's file, as the record names it. */
  sourceOf(code: CodeRef): string;
  /** The inverse of `sourceOf`. */
  moduleOf(source: string, runtime: Runtime): string;
}

export interface SchedulerOptions {
  run: RunInfo;
  backends: Record<string, Backend>;
  recorder: Recorder;
  code: CodeSource;
  past?: Past | undefined;
  cache?: ResultCache | undefined;
  /** Asked as a task is about to start. If it says true, the task waits until its `requeue` is called. */
  detain?: ((task: TaskWork) => boolean) | undefined;
  /** Asked as an agent's loop is about to tick. */
  paused?: (() => boolean) | undefined;
}

/** Holds what the pieces of work share; each of them drives itself. */
export class Scheduler {
  readonly run: RunInfo;
  readonly recorder: Recorder;
  readonly code: CodeSource;
  readonly past: Past | undefined;
  readonly cache: ResultCache | undefined;
  readonly backends: OpenBackends;
  readonly settlement: Settlement;
  readonly agents: Agents;
  readonly metrics: Metrics;
  readonly starts: PendingStarts;
  readonly modules: WorkerModules;
  readonly detain: SchedulerOptions["detain"];
  /** Once the record cannot be written, every future gets this: a result that is not recorded is never seen. */
  breakage: Outcome | undefined;
  cancelled = false;
  /** A replay has stopped at a change. */
  halted = false;
  closed = false;
  private readonly numbers: Record<WorkKind, number>;
  private readonly roots = new Map<RootOwner, Promise<unknown>>();
  private rootCount = 0;
  private securing = false;

  constructor({ run, backends, recorder, code, past, cache, detain, paused }: SchedulerOptions) {
    this.run = run;
    this.recorder = recorder;
    this.code = code;
    this.past = past;
    this.cache = cache;
    this.detain = detain;
    this.numbers = { task: 0, block: 0, service: 0, action: 0, cycle: 0, ...past?.highest };
    this.backends = new OpenBackends(backends, run);
    this.starts = new PendingStarts(this.backends);
    this.settlement = new Settlement(past?.groups ?? 0, () => recorder.flush());
    this.agents = new Agents(this, paused);
    this.metrics = new Metrics(
      past,
      (event) => recorder.record(event),
      () => recorder.flush(),
    );
    this.modules = new WorkerModules((own) => code.locate(own));
  }

  /** Runs code as the run's own, and resolves when it and all that it started have ended. */
  async enter(body: () => unknown): Promise<Held> {
    const root = new RootOwner(this, rootKey(this.rootCount), 0, this.past?.root);
    this.rootCount++;
    const ended = root.body.run(() => asyncContext.run({ scope: new LocalScope(root) }, body));
    this.roots.set(root, ended);
    if (this.cancelled) root.cancel();
    const held = await ended;
    this.roots.delete(root);
    this.recorder.flush();
    return held;
  }

  get busy(): boolean {
    return this.roots.size > 0;
  }

  /** Whether any task or action has yet to end. */
  get working(): boolean {
    const open = ({ children }: Owner): boolean =>
      children.unfinished().some((work) => work.kind === "task" || work.kind === "action" || open(work));
    return [...this.roots.keys()].some(open);
  }

  cancel(): void {
    this.cancelled = true;
    this.settlement.stopWaiting();
    for (const root of this.roots.keys()) root.cancel();
    this.agents.hurry();
  }

  /** Shuts the agents down, and leaves all else where it is: to cancel would cost the jobs in a cluster's queue. */
  async halt(): Promise<void> {
    this.halted = true;
    this.settlement.stopWaiting();
    this.agents.hurry();
    await this.agents.shutDown();
  }

  /** Fails the run without waiting for its own code. Its running tasks still finish. */
  abandon(error: unknown): void {
    for (const root of this.roots.keys()) root.body.abandon(error);
  }

  /** The record cannot be written. */
  fail(error: Error): void {
    this.breakage = { state: "failed", value: describe(error), held: { thrown: true, value: error } };
    queueMicrotask(() => this.cancel());
  }

  async idle(): Promise<void> {
    await Promise.all(this.roots.values());
  }

  /** Shuts down the agents and the backends. Gives the failure of an agent that nobody saw. */
  async close(): Promise<Held | undefined> {
    this.settlement.stopWaiting();
    const failed = await this.agents.shutDown();
    this.closed = true;
    await this.backends.close();
    return failed?.outcome && unpack(failed.outcome, failed.uid, this.run.dir);
  }

  record(event: FlowEvent): void {
    this.recorder.record(event);
  }

  /** Puts the record on the disk before any timer fires, once for all that is dispatched together. */
  secure(): void {
    if (this.securing) return;
    this.securing = true;
    queueMicrotask(() => {
      this.securing = false;
      this.recorder.flush(true);
    });
  }

  nextUid(kind: WorkKind): string {
    this.numbers[kind]++;
    return uidOf(kind, this.numbers[kind]);
  }

  /** Has the task's backend load its module ahead of the first call. */
  prepare({ code, backend }: Definition): void {
    const executor = this.backends.find(backend);
    if (!executor || (executor.local && code.runtime === "node") || code.module === BUILT_IN) return;
    // A module that cannot be loaded is reported when one of its tasks is called.
    this.modules.locate(
      code,
      (located) => this.closed || executor.prepare(located),
      () => {},
    );
  }
}
