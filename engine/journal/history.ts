import type { EndEvent, SubmitEvent, WorkKind } from "../flow/events.ts";
import type { Past, PastService, PastWork } from "../flow/past.ts";
import { parseUid } from "../flow/uid.ts";
import { InputError } from "../input-error.ts";
import type { Encoded } from "../values/encoded.ts";
import { ClosingReads } from "./closing-reads.ts";
import { NO_CONTROLS, type Controls } from "./control-records.ts";
import { readJournal } from "./reader.ts";
import type { CheckpointRecord, HeaderRecord, JournalRecord, WritesRecord } from "./records.ts";
import { ValueStore, type Stored } from "./value-store.ts";

/** Flat and small, since a long run has millions. */
interface Entry extends Pick<SubmitEvent, "uid" | "kind" | "owner" | "place" | "service"> {
  executions: number;
  failures: number;
  spent: number;
  /** The rest is of its ending, if it has one. */
  state: EndEvent["state"] | undefined;
  value: Stored;
  group: number;
  inputs: string | undefined;
  causes: string[] | undefined;
  changedAgent: boolean;
  order: number;
  /** Its failure is not to be replayed. */
  again: boolean;
  claim: "reused" | "run" | undefined;
}

/** A run's journal, as a resume reads it. It decides what is replayed and what runs again. */
export class History implements Past {
  header!: HeaderRecord;
  groups = 0;
  nextStep = 0;
  controls: Controls = NO_CONTROLS;
  /** Set for a fork that has yet to come to the point where it parts from its parent. */
  forkEdits: Encoded | undefined;
  readonly highest: Record<WorkKind, number> = { task: 0, block: 0, service: 0, action: 0, cycle: 0 };
  readonly nextSteps = new Map<string, number>();
  /** By the id of the checkpoint that each starts from. */
  readonly steps = new Map<string, number>();
  private readonly values: ValueStore;
  private readonly byUid = new Map<string, Entry>();
  private readonly byKey = new Map<string, Entry>();
  private readonly services = new Map<string, SubmitEvent<Stored>>();
  /** For each agent, its last two states and the work that left them. */
  private readonly agentStates = new Map<string, { uid: string; state: Stored }[]>();
  private readonly closingReads = new ClosingReads<Entry>();
  private readonly metrics = new Map<string, { step: number; value: Stored }>();
  private readonly threads = new Map<string, (CheckpointRecord | WritesRecord)[]>();
  private readonly lastSteps = new Map<number, number>();
  private readonly entered = new Set<string>();
  private count = 0;

  constructor(runDir: string, retryFailed: boolean) {
    this.values = new ValueStore(runDir);
    for (const record of readJournal(runDir)) this.read(record);
    for (const entry of this.byUid.values()) {
      if (entry.state === "cancelled" || (retryFailed && entry.state === "failed")) entry.again = true;
    }
    for (const entry of [...this.byUid.values()].reverse()) this.undoAction(entry);
  }

  claim(key: string): PastWork | undefined {
    const entry = this.byKey.get(key);
    if (!entry) return undefined;
    const { uid, kind, state, group, order, inputs, executions, failures, spent } = entry;
    const stands = state && !entry.again && !this.closingReads.isStale(entry);
    const kept = stands && kind !== "block" && kind !== "service";
    const value = kept ? this.valueOf(entry) : undefined;
    const ending = state && value !== undefined ? { group, order, inputs, state, value } : undefined;
    // An unfinished cycle, too, goes on after the nodes that had ended.
    if (ending || kind === "cycle") this.closingReads.passed(uid);
    entry.claim = ending ? "reused" : "run";
    return { uid, executions, failures, spent, ending };
  }

  service(uid: string): PastService | undefined {
    const submit = this.services.get(uid);
    if (!submit) return undefined;
    const { key, name, backend, agent, args, dependencies = [] } = submit;
    const state = this.agentStates.get(uid)?.at(-1)?.state;
    const arrivals = dependencies.map((source) => this.values.get(this.byUid.get(source)?.value ?? null));
    const agentState = state === undefined ? undefined : this.values.get(state);
    return { key, name, backend, agent, args: this.values.get(args), arrivals, agentState };
  }

  agentChanged(uid: string): void {
    this.closingReads.changedAnew(uid);
  }

  metric(key: string): { step: number; value: Encoded } | undefined {
    const point = this.metrics.get(key);
    return point && { step: point.step, value: this.values.get(point.value) };
  }

  /** What the checkpointer of an unfinished cycle had saved. */
  saved(thread: string): { t: "checkpoint" | "writes"; value: Encoded }[] {
    return (this.threads.get(thread) ?? []).map(({ t, value }) => ({ t, value: this.values.get(value) }));
  }

  /** A node's code runs in this replay, so what it does not ask for again is unclaimed. */
  enter(cycle: number, path: string): void {
    this.entered.add(`${cycle} ${path}`);
  }

  /** Recorded work that nothing asked for, leaving out what lies inside a cycle, node or task that was kept whole. */
  unclaimed(): string[] {
    const kept = ({ owner, place }: Entry): boolean => {
      const around = owner === null ? undefined : this.byUid.get(owner);
      if (!around) return false;
      if (around.claim !== "run")
        return around.claim === "reused" || around.kind === "service" || kept(around);
      return place?.path !== around.place?.path && !this.entered.has(`${place?.cycle} ${place?.path}`);
    };
    return [...this.byUid.values()]
      .filter((entry) => !entry.claim && entry.kind !== "service" && !kept(entry))
      .map((entry) => entry.uid);
  }

  /** Nothing for a task whose stored result is lost: running it again is the one way to go on. */
  private valueOf({ kind, value }: Entry): Encoded | undefined {
    try {
      return this.values.get(value);
    } catch (error) {
      if (kind === "task" && error instanceof InputError) return undefined;
      throw error;
    }
  }

  private read(record: JournalRecord): void {
    switch (record.t) {
      case "run":
        this.header = record;
        return;
      case "finish":
        if (record.status === "done") this.closingReads.runDone();
        return record.status === "failed" ? this.blame(record.causes ?? []) : undefined;
      case "submit":
        return this.submitted(record);
      case "placed":
      case "start":
      case "retry":
      case "end":
        return this.progressed(record);
      case "ready":
        return this.keepState(record.uid, record.uid, record.agentState);
      case "metric":
        this.metrics.set(record.key, record);
        this.nextSteps.set(
          record.name,
          Math.max(this.nextSteps.get(record.name) ?? 0, Math.floor(record.step) + 1),
        );
        return;
      case "step":
        this.steps.set(record.checkpoint, record.step);
        this.lastSteps.set(record.cycle, record.step);
        this.nextStep = Math.max(this.nextStep, record.step + 1);
        return;
      case "checkpoint":
      case "writes":
        if (!this.threads.get(record.thread)?.push(record)) this.threads.set(record.thread, [record]);
        return;
      case "controls":
        this.controls = { ...record.controls, pausing: false };
        return;
      case "fork":
        this.forkEdits = this.values.get(record.value);
        return;
      case "edit":
      case "state":
        this.forkEdits = undefined;
        return;
      default:
    }
  }

  private submitted(submit: SubmitEvent<Stored>): void {
    const { uid, kind, owner, place, service } = submit;
    const earlier = this.byUid.get(uid);
    // oxfmt-ignore
    const entry: Entry = {
      uid, kind, owner, place, service,
      executions: earlier?.executions ?? 0, failures: earlier?.failures ?? 0, spent: earlier?.spent ?? 0,
      state: undefined, value: null, group: 0, inputs: undefined, causes: undefined, changedAgent: false,
      order: 0, again: false, claim: undefined,
    };
    if (kind === "service") this.services.set(uid, submit);
    if (submit.kind === "task" && this.header.fork?.step === null) this.forkEdits = undefined;
    this.byUid.set(submit.uid, entry);
    this.byKey.set(submit.key, entry);
    this.highest[submit.kind] = Math.max(this.highest[submit.kind], parseUid(submit.uid).number);
  }

  private progressed(record: Extract<JournalRecord, { t: "placed" | "start" | "retry" | "end" }>): void {
    const entry = this.byUid.get(record.uid);
    if (!entry) return;
    const { kind, service } = entry;
    if (record.t === "placed" || record.t === "start") {
      entry.executions = record.execution;
    } else if (record.t === "retry") {
      entry.failures++;
      entry.spent++;
    } else {
      entry.state = record.state;
      entry.value = record.value;
      entry.group = record.group ?? 0;
      entry.inputs = record.inputs;
      entry.causes = record.causes;
      entry.changedAgent = record.agentState !== undefined;
      entry.order = this.count++;
      this.groups = Math.max(this.groups, (record.group ?? 0) + 1);
      if (record.state === "failed") {
        if (kind === "task" && entry.executions > entry.failures) entry.failures++;
        entry.spent = 0;
      }
      if (kind === "cycle" && record.state === "done") this.threads.delete(record.uid);
      if (service) this.acted(service, entry, record.agentState);
    }
  }

  private acted(service: string, entry: Entry, state: Stored | undefined): void {
    if (state !== undefined) {
      this.keepState(service, entry.uid, state);
      this.closingReads.changed(service, entry.order, this.withOwners(entry));
    } else if (entry.owner === null || this.byUid.get(entry.owner)?.kind === "block") {
      this.closingReads.read(service, entry);
    }
  }

  private *withOwners({ uid, owner }: Entry): Generator<string> {
    yield uid;
    const around = owner === null ? undefined : this.byUid.get(owner);
    if (around) yield* this.withOwners(around);
  }

  private keepState(service: string, uid: string, state: Stored): void {
    const states = this.agentStates.get(service) ?? [];
    this.agentStates.set(service, [...states.slice(-1), { uid, state }]);
  }

  /** The failures that ended the run: its error's causes, and all in a block, step or task that is among them. */
  private blame(causes: string[]): void {
    const blamed = new Set(causes);
    for (const uid of blamed) for (const cause of this.byUid.get(uid)?.causes ?? []) blamed.add(cause);
    const inside = (entry: Entry, step = entry.place?.step): boolean => {
      const owner = entry.owner === null ? undefined : this.byUid.get(entry.owner);
      if (!owner) return false;
      const { kind, uid, place } = owner;
      if (!blamed.has(uid)) return inside(owner, step);
      return kind !== "cycle" || step === this.lastSteps.get(place?.cycle ?? -1);
    };
    for (const entry of this.byUid.values()) {
      if (entry.state === "failed" && (blamed.has(entry.uid) || inside(entry))) entry.again = true;
    }
  }

  /** A failed action that changed its agent can run again only if that change is the last, and so can be undone. */
  private undoAction(entry: Entry): void {
    const { service, uid } = entry;
    if (!service || !entry.again || !entry.changedAgent) return;
    const states = this.agentStates.get(service) ?? [];
    if (states.length === 2 && states[1]?.uid === uid) states.pop();
    else entry.again = false;
  }
}
