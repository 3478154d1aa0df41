import type { EndEvent, SubmitEvent, WorkKind } from "../flow/events.ts";
import type { Past, PastService, PastWork } from "../flow/past.ts";
import { parseUid } from "../flow/uid.ts";
import { InputError } from "../input-error.ts";
import type { Encoded } from "../values/encoded.ts";
import { NO_CONTROLS, type Controls } from "./control-records.ts";
import { readJournal } from "./reader.ts";
import type { CheckpointRecord, HeaderRecord, JournalRecord, WritesRecord } from "./records.ts";
import { ValueStore, type Stored } from "./value-store.ts";

interface Entry {
  submit: SubmitEvent<Stored>;
  executions: number;
  failures: number;
  spent: number;
  end?: EndEvent<Stored> | undefined;
  order: number;
  /** Its failure is not to be replayed. */
  again: boolean;
  claim?: "reused" | "run";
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
  /** For each agent, its last two states and the work that left them. */
  private readonly agentStates = new Map<string, { uid: string; state: Stored }[]>();
  private readonly metrics = new Map<string, { step: number; value: Stored }>();
  private readonly threads = new Map<string, (CheckpointRecord | WritesRecord)[]>();
  private readonly lastSteps = new Map<number, number>();
  private readonly entered = new Set<string>();
  private count = 0;

  constructor(runDir: string, retryFailed: boolean) {
    this.values = new ValueStore(runDir);
    for (const record of readJournal(runDir)) this.read(record);
    for (const entry of this.byUid.values()) {
      if (entry.end?.state === "cancelled" || (retryFailed && entry.end?.state === "failed"))
        entry.again = true;
    }
    for (const entry of [...this.byUid.values()].reverse()) this.undoAction(entry);
  }

  claim(key: string): PastWork | undefined {
    const entry = this.byKey.get(key);
    if (!entry) return undefined;
    const { submit, end, executions, failures, spent, order } = entry;
    const kept = end && !entry.again && submit.kind !== "block" && submit.kind !== "service";
    const value = kept ? this.outcomeOf(submit, end) : undefined;
    const replayed = end && value !== undefined;
    entry.claim = replayed ? "reused" : "run";
    const ending = replayed
      ? {
          group: end.group ?? 0,
          order,
          inputs: end.inputs,
          outcome: () => ({ state: end.state, value }),
        }
      : undefined;
    return { uid: submit.uid, executions, failures, spent, ending };
  }

  service(uid: string): PastService | undefined {
    const submit = this.byUid.get(uid)?.submit;
    if (submit?.kind !== "service") return undefined;
    const { key, name, backend, agent, args, dependencies = [] } = submit;
    const state = this.agentStates.get(uid)?.at(-1)?.state;
    const arrivals = dependencies.map((source) =>
      this.values.get(this.byUid.get(source)?.end?.value ?? null),
    );
    const agentState = state === undefined ? undefined : this.values.get(state);
    return { key, name, backend, agent, args: this.values.get(args), arrivals, agentState };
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
    const kept = ({ submit: { owner, place } }: Entry): boolean => {
      const around = owner === null ? undefined : this.byUid.get(owner);
      if (!around) return false;
      if (around.claim !== "run")
        return around.claim === "reused" || around.submit.kind === "service" || kept(around);
      return place?.path !== around.submit.place?.path && !this.entered.has(`${place?.cycle} ${place?.path}`);
    };
    return [...this.byUid.values()]
      .filter((entry) => !entry.claim && entry.submit.kind !== "service" && !kept(entry))
      .map((entry) => entry.submit.uid);
  }

  /** Nothing for a task whose stored result is lost: running it again is the one way to go on. */
  private outcomeOf({ kind }: SubmitEvent<Stored>, end: EndEvent<Stored>): Encoded | undefined {
    try {
      return this.values.get(end.value);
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
    const earlier = this.byUid.get(submit.uid);
    const { executions = 0, failures = 0, spent = 0 } = earlier ?? {};
    const entry = { submit, executions, failures, spent, order: 0, again: false };
    if (submit.kind === "task" && this.header.fork?.step === null) this.forkEdits = undefined;
    this.byUid.set(submit.uid, entry);
    this.byKey.set(submit.key, entry);
    this.highest[submit.kind] = Math.max(this.highest[submit.kind], parseUid(submit.uid).number);
  }

  private progressed(record: Extract<JournalRecord, { t: "placed" | "start" | "retry" | "end" }>): void {
    const entry = this.byUid.get(record.uid);
    if (!entry) return;
    const { kind, service } = entry.submit;
    if (record.t === "placed" || record.t === "start") {
      entry.executions = record.execution;
    } else if (record.t === "retry") {
      entry.failures++;
      entry.spent++;
    } else {
      entry.end = record;
      entry.order = this.count++;
      this.groups = Math.max(this.groups, (record.group ?? 0) + 1);
      if (record.state === "failed") {
        if (kind === "task" && entry.executions > entry.failures) entry.failures++;
        entry.spent = 0;
      }
      if (kind === "cycle" && record.state === "done") this.threads.delete(record.uid);
      if (service && record.agentState !== undefined) this.keepState(service, record.uid, record.agentState);
    }
  }

  private keepState(service: string, uid: string, state: Stored): void {
    const states = this.agentStates.get(service) ?? [];
    this.agentStates.set(service, [...states.slice(-1), { uid, state }]);
  }

  /** The failures that ended the run: its error's causes, and all in a block, step or task that is among them. */
  private blame(causes: string[]): void {
    const blamed = new Set(causes);
    for (const uid of blamed) for (const cause of this.byUid.get(uid)?.end?.causes ?? []) blamed.add(cause);
    const inside = ({ submit }: Entry, step = submit.place?.step): boolean => {
      const owner = submit.owner === null ? undefined : this.byUid.get(submit.owner);
      if (!owner) return false;
      const { kind, uid, place } = owner.submit;
      if (!blamed.has(uid)) return inside(owner, step);
      return kind !== "cycle" || step === this.lastSteps.get(place?.cycle ?? -1);
    };
    for (const entry of this.byUid.values()) {
      if (entry.end?.state === "failed" && (blamed.has(entry.submit.uid) || inside(entry)))
        entry.again = true;
    }
  }

  /** A failed action that changed its agent can run again only if that change is the last, and so can be undone. */
  private undoAction(entry: Entry): void {
    const { service, uid } = entry.submit;
    if (!service || !entry.again || entry.end?.agentState === undefined) return;
    const states = this.agentStates.get(service) ?? [];
    if (states.length === 2 && states[1]?.uid === uid) states.pop();
    else entry.again = false;
  }
}
