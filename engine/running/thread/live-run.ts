// A run on its own thread: the scheduler, the journal that it writes to, its cycles and the stepper.
//
// This is the journal's one writer for as long as the thread lives. A new run and a replay differ only in `history`.
import fs from "node:fs";
import path from "node:path";
import { EVALUATION } from "../../accept/names.ts";
import type { InputsNote } from "../../backends/commands/program-inputs.ts";
import { Cache } from "../../cache/cache.ts";
import { now } from "../../system/clock.ts";
import type { Backend } from "../../flow/backend.ts";
import { originsOf } from "../../flow/errors.ts";
import type { FlowEvent, Place, ProgramEvent } from "../../flow/events.ts";
import { describe } from "../../flow/future.ts";
import type { BlockWork } from "../../flow/scheduler/block-work.ts";
import { Scheduler } from "../../flow/scheduler/scheduler.ts";
import type { Held, Note, RunInfo } from "../../flow/scope.ts";
import type { TaskWork } from "../../flow/scheduler/task-work.ts";
import { spanIdOf } from "../../flow/uid.ts";
import type { DrawnGraph } from "../../graphs/driver.ts";
import type { CycleHost, OpenDriver, ThreadPlace } from "../../graphs/start-cycle.ts";
import type { Policy } from "../../identity/changes.ts";
import { History } from "../../identity/history.ts";
import { isAnswerFor } from "../../identity/questions.ts";
import { Replay, type ReplayOptions } from "../../identity/replay.ts";
import { codeSource } from "../../loading/code-source.ts";
import { SourceDiff } from "../../loading/source-diff.ts";
import { NO_CONTROLS, type ForkHeader } from "../../store/journal/control-records.ts";
import { journalPath, readJournal } from "../../store/journal/journal-file.ts";
import {
  JOURNAL_FORMAT,
  type BeginRecord,
  type FinishRecord,
  type HeaderRecord,
  type JournalRecord,
  type LogRecord,
  type Provenance,
  type SpanRecord,
} from "../../store/journal/records.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import { JournalWriter } from "../../store/journal/writer.ts";
import type { RunCommand } from "../../store/runs/mailbox.ts";
import { installTelemetry } from "../../telemetry/install.ts";
import { decode } from "../../values/decode.ts";
import { UNDEFINED, type Encoded } from "../../values/encoded.ts";
import type { CycleStore } from "../../graphs/graph-store.ts";
import { RunStores } from "../graph-stores/run-stores.ts";
import { Cycle } from "../stepping/cycle.ts";
import type { CycleRun } from "../stepping/cycle-run.ts";
import { Stepper } from "../stepping/stepper.ts";
import { Threads } from "../stepping/threads.ts";
import { FORK_POINT_MISSED } from "./fork-point.ts";
import { newHeader } from "./run-header.ts";
import type { Turns } from "./turns.ts";
import type { ProvenanceNote, RunPython } from "../python/run-python.ts";
import { parseLimits } from "../../loading/limits.ts";
import type { Budget } from "../budget/budget.ts";
import { RunLimits, type LimitOptions } from "../budget/run-limits.ts";
import { hideUrls } from "../notices/written-urls.ts";
import { InputError } from "../../system/input-error.ts";

/** Starts to send a run's spans to a collector. Gives the function to await once the journal is closed. */
export type RunSender = (dir: string) => () => Promise<void>;

export interface LiveRunOptions {
  dir: string;
  /** What a new run's journal starts with, or how to go on from the one that is there. */
  origin:
    | Pick<HeaderRecord, "campaign" | "file" | "key">
    | { replay: ReplayOptions & Pick<Policy, "preset"> };
  begin: Pick<BeginRecord<Encoded>, "settings" | "args" | "ignore" | "graph"> & { provenance: Provenance };
  backends: Record<string, Backend>;
  python: RunPython;
  send: RunSender;
  turns?: Turns | undefined;
  paused?: boolean | undefined;
  answers?: unknown[] | undefined;
  /** For this start alone: no result is taken from the cache between runs. */
  noCache?: boolean | undefined;
  limits?: LimitOptions | undefined;
  /** The hook's, which the recorded diff must not show. */
  secretUrls?: string[] | undefined;
}

export class LiveRun implements CycleHost, CycleRun {
  readonly info: RunInfo;
  readonly scheduler: Scheduler;
  readonly stepper: Stepper;
  readonly stores: RunStores;
  readonly python: RunPython;
  readonly history: Replay | undefined;
  readonly threads = new Threads(this);
  readonly turnName: string | undefined;
  /** Resolves if the replay stops at a change, once the journal says so and the agents have shut down. */
  readonly stopped: Promise<"stopped">;
  /** Undefined outside a git repository. */
  readonly diff: SourceDiff | undefined;
  private onStopped = (): void => {};
  private readonly header: HeaderRecord;
  private readonly cache: Cache;
  private readonly writer: JournalWriter;
  private readonly drawings = new Set<string>();
  private readonly sent: () => Promise<void>;
  private readonly limits: RunLimits;
  private leaving = false;
  private steps: number;
  private forkEdits: Encoded | undefined;

  constructor(options: LiveRunOptions) {
    const { dir, origin, begin, backends, python, send, paused = false, answers = [] } = options;
    installTelemetry();
    this.python = python;
    const code = this.python.codeSource(codeSource(python.setup.workspace, python.setup.codeDir));
    const provenance = this.python.beginning(begin.provenance);
    const asked = "replay" in origin ? origin.replay : undefined;
    const beginning = { ...begin, provenance, retryFailed: asked?.retryFailed || undefined };
    const replay = asked && this.replayOf(dir, beginning, asked);
    const history = replay?.history;
    const header = "replay" in origin ? (history as History).header : newHeader(dir, origin);
    this.history = replay;
    this.header = header;
    this.stores = new RunStores(path.basename(dir), history, (record) => this.append(record));
    this.info = { dir, traceId: header.traceId, spanPrefix: header.spanPrefix, python: this.python.setup };
    this.steps = history?.nextStep ?? 0;
    this.forkEdits = history?.forkEdits;
    this.stopped = new Promise((resolve) => {
      this.onStopped = () => resolve("stopped");
    });
    const noCache = options.noCache || history?.starts.noCache || undefined;
    this.cache = new Cache(dir, python, noCache === true, (record) => this.append(record));
    this.limits = new RunLimits(
      {
        workspace: python.setup.workspace,
        spanPrefix: header.spanPrefix,
        records: () => (fs.existsSync(journalPath(dir)) ? readJournal(dir) : []),
        append: (record) => this.append(record),
        stopped: (point) => this.stepper.showLimit(point),
      },
      options.limits ?? { declared: {}, given: {} },
    );
    this.writer = new JournalWriter(dir, (error) => this.scheduler.fail(error));
    this.stepper = new Stepper((record) => this.append(record), history?.controls ?? NO_CONTROLS, paused, {
      values: answers,
      areFor: ({ cycle, value = [] }) => !replay || isAnswerFor(replay, cycle, value),
    });
    const detain = (task: TaskWork): boolean =>
      task.halted || this.stepper.detain(task) || this.budget?.detain(task) === true;
    // Other branches go on past a question, and their work may be waiting for a loop.
    const held = (): boolean =>
      this.stepper.paused ||
      (this.stepper.asking && !this.scheduler.working) ||
      this.budget?.holdsLoops() === true;
    this.scheduler = new Scheduler({
      run: this.info,
      backends,
      recorder: this,
      code,
      past: replay,
      cache: this.cache,
      detain,
      paused: held,
    });
    if (history?.format !== JOURNAL_FORMAT) this.append({ ...header, format: JOURNAL_FORMAT });
    const declared = Object.entries(backends).map(([name, { kind, slots }]) => ({ name, kind, slots }));
    this.append({ t: "begin", at: now(), format: JOURNAL_FORMAT, backends: declared, noCache, ...beginning });
    const { settings: turns = [], changed } = options.turns ?? {};
    if (changed) this.append({ t: "turn", at: now(), ...changed });
    this.turnName = turns.length > 1 ? history?.latestCycle?.name : undefined;
    const { workspace, codeDir } = python.setup;
    const folder = path.resolve(workspace, path.dirname(header.file ?? "."));
    const commit = provenance.gitCommit;
    this.diff =
      commit === null
        ? undefined
        : new SourceDiff({ workspace, folder, commit, codeDir }, (record) =>
            this.append({ ...record, value: hideUrls(record.value, options.secretUrls ?? []) }),
          );
    this.diff?.add(provenance.sources);
    python.recordTo((record) => {
      this.append(record);
      this.diff?.add(record.sources);
    });
    replay?.begin();
    this.limits.begin();
    this.flush();
    this.sent = send(dir);
  }

  get budget(): Budget | undefined {
    return this.limits.budget;
  }

  append(record: JournalRecord<Encoded>): void {
    this.cache.hear(record);
    this.stores.log.read(record);
    if (record.t === "finish") this.budget?.close();
    this.writer.append(record);
    this.budget?.observe(record);
    if (record.t === "node" && record.state === "done")
      this.history?.leave(record.place.cycle, record.place.path);
  }

  record(event: FlowEvent): void {
    if (this.forkEdits !== undefined && this.header.fork?.step === null) {
      if (event.t === "submit" && event.kind === "task" && !event.tick) this.forkEdits = undefined;
    }
    this.writer.append(event);
    this.budget?.observe(event);
  }

  note(note: Note, owner: string | null, place: Place | undefined): void {
    if (note.t === "provenance") return this.python.heard(note as Note & ProvenanceNote);
    if (note.t === "inputs") return this.cache.heardInputs(owner, note as InputsNote);
    if (note.t === "program") return this.append(note as ProgramEvent);
    if (note.t === "span") return this.append({ ...(note as SpanRecord), owner, place });
    const log = note as LogRecord<Encoded>;
    this.append(log);
    const {
      [EVALUATION.label]: label,
      [EVALUATION.name]: check,
      [EVALUATION.explanation]: reason,
    } = log.attributes;
    if (log.name === EVALUATION.event && label === "fail")
      this.stepper.rejected(`${check as string}: ${reason as string}`);
  }

  flush(durably = false): void {
    if (durably) this.writer.sync();
    else this.writer.flush();
  }

  nextStep(): number {
    return this.steps++;
  }

  async runCycle(
    work: BlockWork,
    open: OpenDriver,
    thread: ThreadPlace | undefined,
    store?: CycleStore,
  ): Promise<unknown> {
    return new Cycle(this, work, open, thread, store).complete();
  }

  drawn(cycle: number, { id, ...content }: DrawnGraph): void {
    const drawing = this.drawings.has(id) ? undefined : content;
    this.drawings.add(id);
    this.append({ t: "graph", at: now(), cycle, id, drawing });
  }

  reachFork(cycle: number): Record<string, unknown> | undefined {
    if (this.forkEdits === undefined || (this.header as ForkHeader).cyclesBeside?.includes(cycle))
      return undefined;
    const edits = decode(this.forkEdits, this.info) as Record<string, unknown>;
    this.forkEdits = undefined;
    return Object.keys(edits).length > 0 ? edits : undefined;
  }

  /** When it resolves, the journal shows the command's effect. */
  async obey(command: RunCommand): Promise<void> {
    const at = now();
    if (command.type === "cancel") this.scheduler.cancel();
    else await this.scheduler.starts.between(() => this.steer(command));
    if (command.origin) {
      const parent = spanIdOf(this.info.spanPrefix, null);
      this.append({ t: "span", at, end: now(), ...command.origin, parent, kind: 0, owner: null });
    }
    this.flush();
  }

  /**
   * Leaves a run that is at a limit to a resume. The journal ends first: the campaign's code may still be calling
   * its agents, and their shutting down must not be recorded as its failure.
   */
  async leave(): Promise<void> {
    this.leaving = true;
    this.append({ t: "finish", at: now(), status: "paused", value: UNDEFINED });
    this.writer.close();
    await Promise.all([this.scheduler.halt(), this.cache.close()]);
    await this.scheduler.backends.close();
    await this.sent();
  }

  /** Shuts everything down and writes the last record. `ending` is the body's, with its result already encoded. */
  async finish(ending: Held | "paused"): Promise<void> {
    const { scheduler } = this;
    const agentFailure = await scheduler.close();
    await this.cache.close();
    await this.diff?.settled;
    const write = (status: FinishRecord["status"], value: Encoded, causes?: string[]): Promise<void> => {
      this.append({ t: "finish", at: now(), status, value, causes });
      this.writer.close();
      return this.sent();
    };
    if (ending === "paused") return write("paused", UNDEFINED);
    if (scheduler.cancelled && ending.thrown) return write("cancelled", UNDEFINED);
    const failure = ending.thrown ? ending : (agentFailure ?? this.missedFork());
    if (failure) return write("failed", describe(failure.value, this.info.dir), originsOf(failure.value));
    const result = ending.value as Encoded;
    return write("done", this.history ? this.history.conclude(result) : result);
  }

  private async steer(command: Exclude<RunCommand, { type: "cancel" }>): Promise<void> {
    if (this.leaving) throw new InputError("The run's process is leaving it paused. Try again in a moment.");
    this.flush();
    if (command.type === "limits") return this.limits.change(parseLimits(command.limits));
    // A price that was missing may have been added since.
    if (command.type === "continue" && this.stepper.limited) this.limits.change({});
    return this.stepper.obey(command);
  }

  private replayOf(
    dir: string,
    beginning: Replay["beginning"],
    options: ReplayOptions & Pick<Policy, "preset">,
  ): Replay {
    const history = new History(readJournal(dir), new ValueStore(dir));
    return new Replay(history, (types) => readJournal(dir, types), beginning, options, {
      record: (record) => this.append(record),
      nextUid: (kind) => this.scheduler.nextUid(kind),
      rollBack: (agent) => this.scheduler.agents.rollBack(agent),
      halt: (error) => void this.halt(error),
    });
  }

  /** The journal ends at once, so that nothing which follows from the change is ever taken for the run's own. */
  private async halt(error: Error): Promise<void> {
    if (this.scheduler.halted) return;
    this.append({ t: "finish", at: now(), status: "failed", value: describe(error) });
    this.writer.close();
    await this.cache.close();
    await this.scheduler.halt();
    await this.sent();
    this.onStopped();
  }

  private missedFork(): Held | undefined {
    const { fork } = this.header;
    if (!fork || this.forkEdits === undefined) return undefined;
    const point = fork.uid ?? `step ${fork.step}`;
    const message = `The fork ended before it came to its fork point, ${point}. Fork at an earlier one, or choose settings that go that far.`;
    return { thrown: true, value: Object.assign(new Error(message), { code: FORK_POINT_MISSED }) };
  }
}
