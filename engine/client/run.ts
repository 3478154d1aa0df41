// Runs as users' programs see them: `Run`, `startRun`, `openRun` and `Flow`.
//
// A `Run` holds nothing that the journal does not, and acts only through the run's folder. So it works the same
// whichever process owns the run, or none.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AbortError } from "../flow/errors.ts";
import { asyncContext } from "../flow/async-context.ts";
import { LocalScope } from "../flow/scheduler/local-scope.ts";
import { readJournal } from "../store/journal/journal-file.ts";
import type { RunStatus } from "../store/journal/records.ts";
import { findRunWhere, runEnded } from "../store/runs/catalogue.ts";
import { cancelRun } from "../running/cancel.ts";
import type { LaunchOptions } from "../running/launch.ts";
import { POLL_MS, sendCommand, type RunCommand } from "../store/runs/mailbox.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { runDir, workspaceOfRun } from "../store/runs/workspace.ts";
import { oldForkNote, warnOfOldRun } from "./keyed-run.ts";
import {
  componentRows,
  decisionRecords,
  metricPoints,
  readValue,
  runSpans,
  stepStates,
  type ComponentRow,
  type DecisionRecord,
  type MetricPoint,
  type RunSpan,
  type StepState,
  type ValueReader,
} from "./run-rows.ts";

export interface ForkOptions<Settings> {
  /** The number of the first step to run anew, or the uid of the first component. */
  at: number | string;
  /** Replaces these keys of the graph's state there. */
  state?: Record<string, unknown>;
  settings?: Partial<Settings>;
  paused?: boolean;
  /** A later fork of this run with the same key finds this one, and starts no other. */
  key?: string;
}

/**
 * What differs for a client in another process: the form of values, and how runs are launched.
 * @internal
 */
export interface ClientOptions {
  read?: ValueReader;
  launch?: LaunchOptions;
  /** Called once a new run has begun, before the wait for it to pause. */
  begun?: () => void;
  /** Told when a key has found a run that other code or settings made. */
  warn?: (note: string) => void;
}

/** A run, live or ended, whichever process owns it. All that it tells is read from the journal. */
export class Run<Result = unknown, Settings = Record<string, unknown>> {
  readonly id: string;
  readonly #record: RunRecord;
  readonly #client: Required<ClientOptions>;

  /** @internal */
  constructor(
    dir: string,
    { read = readValue, launch = {}, begun = () => {}, warn = warnOfOldRun }: ClientOptions = {},
  ) {
    this.#client = { read, launch, begun, warn };
    this.id = path.basename(dir);
    this.#record = new RunRecord(dir);
  }

  status(): RunStatus {
    return this.#read().run.status;
  }

  /** Waits for the end. Rejects with the campaign's error, or with an `AbortError` if it did not get that far. */
  async result(): Promise<Result> {
    const { dir } = this.#record;
    if (asyncContext.getStore()?.scope.run.dir === dir)
      throw new Error("A run cannot wait for its own result.");
    await runEnded(dir);
    const { run } = this.#read();
    if (run.status === "done") return this.#client.read(this.#record, run.result) as Result;
    if (run.status !== "failed")
      throw new AbortError(`Run ${this.id} is ${run.status}. flowscope resume ${this.id} goes on with it.`);
    const ending = [...readJournal(dir, ["finish"])].findLast((record) => record.t === "finish");
    throw this.#client.read(this.#record, ending?.value);
  }

  /** Resolves when it has paused, or ended first. Running tasks finish. */
  async pause(): Promise<void> {
    await this.#send("pause");
    await this.#halted();
  }

  /** Runs one step of a graph, or starts one task outside any, and resolves when it has paused again or ended. */
  async step(): Promise<void> {
    await this.pause();
    if (this.status() !== "paused") return;
    await this.#send("step");
    await this.#halted();
  }

  async continue(): Promise<void> {
    await this.#send("continue");
  }

  /** Resolves once its work has stopped. */
  cancel(): Promise<void> {
    return cancelRun(this.#record.dir);
  }

  async fork({
    at,
    state = {},
    settings = {},
    paused,
    key,
  }: ForkOptions<Settings>): Promise<Run<Result, Settings>> {
    // A class that names itself in its body is renamed by the bundler.
    const Same = this.constructor as typeof Run<Result, Settings>;
    const workspace = workspaceOfRun(this.#record.dir);
    const earlier =
      key !== undefined && findRunWhere(workspace, (run) => run.key === key && run.fork?.parent === this.id);
    if (earlier) {
      const note = oldForkNote(workspace, earlier, { at, state, settings });
      if (note) this.#client.warn(note);
      return new Same(runDir(workspace, earlier.id), this.#client);
    }
    const { forkRun } = await import("../running/launch.ts");
    const options = { ...this.#client.launch, paused, key };
    const { dir } = await forkRun(this.#read().dir, at, state, settings, options);
    this.#client.begun();
    const fork = new Same(dir, this.#client);
    if (paused) await fork.pause();
    return fork;
  }

  /**
   * Gives a graph's run the next turn of its conversation, and resolves once that has begun. `input` has the form of
   * the run's settings, such as `{ messages: "And for tin?" }`. `result()` waits for the turn.
   */
  async send(input: Partial<Settings>, { paused }: { paused?: boolean } = {}): Promise<void> {
    if (typeof input !== "object" || input === null || Array.isArray(input))
      throw new TypeError('send() needs the turn\'s input as an object, such as { messages: "Hello" }.');
    const { sendTurn } = await import("../running/launch.ts");
    await sendTurn(this.#record.dir, input, { ...this.#client.launch, paused });
    this.#client.begun();
    if (paused) await this.pause();
  }

  components(): ComponentRow[] {
    return componentRows(this.#read(), this.#client.read);
  }

  metrics(): MetricPoint[] {
    return metricPoints(this.#read());
  }

  decisions(): DecisionRecord[] {
    return decisionRecords(this.#read(), this.#client.read);
  }

  states(): StepState[] {
    return stepStates(this.#read(), this.#client.read);
  }

  spans(): RunSpan[] {
    return runSpans(this.#read());
  }

  #read(): RunRecord {
    const scope = asyncContext.getStore()?.scope;
    // A campaign that reads its own run must see what it has just done.
    if (scope instanceof LocalScope) scope.scheduler.recorder.flush();
    return this.#record.refresh();
  }

  /** A run that has ended has nothing to obey, which is no error: it may have ended a moment ago. */
  async #send(type: "pause" | "step" | "continue"): Promise<void> {
    try {
      await sendCommand(this.#record.dir, { type } satisfies RunCommand);
    } catch (error) {
      if (this.#read().run.finished === null) throw error;
    }
  }

  async #halted(): Promise<void> {
    while (this.status() === "running") await sleep(POLL_MS / 4);
  }
}
