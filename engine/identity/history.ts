import type { EndEvent, SubmitEvent, WorkKind } from "../flow/events.ts";
import { parseUid, uidOf } from "../flow/uid.ts";
import { NO_CONTROLS, type Controls, type PauseRecord } from "../store/journal/control-records.ts";
import type { HeaderRecord, JournalRecord, LeftRecord, StateRecord } from "../store/journal/records.ts";
import type { DiscardRecord, MovedRecord } from "../store/journal/replay-records.ts";
import type { Stored, ValueReader } from "../store/journal/value-reader.ts";
import { isSimple, type Encoded } from "../values/encoded.ts";
import { AgentLog } from "./agent-log.ts";
import { append, type CycleProgress, type Entry, type Sample } from "./entry.ts";
import { Failures } from "./failures.ts";
import { splitKey } from "./keys/fingerprint.ts";
import { Starts } from "./starts.ts";
import { StoreLog } from "./store-log.ts";

/** A run's journal, as a replay needs it. */
export class History {
  header!: HeaderRecord;
  /** That of the latest `run` record. */
  format = 0;
  groups = 0;
  nextStep = 0;
  controls: Controls = NO_CONTROLS;
  /** Set for a fork that has yet to come to the point where it parts from its parent. */
  forkEdits: Encoded | undefined;
  /** The question at which the run was left. */
  question: PauseRecord | undefined;
  readonly starts: Starts;
  readonly failures: Failures;
  readonly stores = new StoreLog();
  readonly highest: Record<WorkKind, number> = { task: 0, block: 0, service: 0, action: 0, cycle: 0 };
  readonly nextSteps = new Map<string, number>();
  readonly metrics = new Map<string, { step: number; value: Stored }>();
  /** The latest submission of each. */
  readonly byUid = new Map<string, Entry>();
  /** Every submission, by the stem of its key. */
  readonly byStem = new Map<string, Entry[]>();
  readonly services = new Map<string, SubmitEvent<Stored>>();
  readonly agents = new Map<string, AgentLog>();
  /** By uid, for each cycle that has a checkpoint. */
  readonly cycles = new Map<string, CycleProgress>();
  /** By the task's name. */
  readonly samples = new Map<string, Sample[]>();
  readonly apart = new Set<string>();
  /** For each task, when its latest attempt to fail was followed by another. */
  readonly retried = new Map<string, number>();
  /** The cycles and agents that were kept for a call with other arguments, and did new work for it. They fit neither. */
  readonly mixed = new Set<string>();
  /** Those that the latest start has kept so. */
  private readonly keptForOthers = new Set<string>();
  private readonly children = new Map<string, Set<string>>();
  /** By the cycle's uid: the state after its latest step, or all that it left for its thread. */
  private readonly left = new Map<string, StateRecord | LeftRecord>();
  private readonly cycleOfStep = new Map<number, number>();
  private order = 0;

  constructor(
    records: Iterable<JournalRecord>,
    readonly values: ValueReader,
  ) {
    this.starts = new Starts(values);
    this.failures = new Failures(this);
    for (const record of records) {
      this.read(record);
      this.stores.read(record);
      this.starts.read(record, this.order);
      this.failures.read(record, this.order++);
    }
  }

  /** Of those that the campaign's own code has called. */
  get latestCycle(): Entry | undefined {
    for (let number = this.highest.cycle; number > 0; number--) {
      const entry = this.byUid.get(uidOf("cycle", number));
      if (entry?.owner === null) return entry;
    }
    return undefined;
  }

  ownerOf({ owner }: Entry): Entry | undefined {
    return owner ? this.byUid.get(owner) : undefined;
  }

  /** Whether it, or work around it, was left out when its owner's code last ran. */
  leftOut(entry: Entry | undefined): boolean {
    return entry !== undefined && (entry.orphaned || this.leftOut(this.ownerOf(entry)));
  }

  hasChildren({ uid }: Entry): boolean {
    return this.children.has(uid);
  }

  childrenOf({ uid }: Entry): Entry[] {
    return [...(this.children.get(uid) ?? [])].map((child) => this.byUid.get(child) as Entry);
  }

  /** What the next cycle on its thread starts from: by graph, the values by key. */
  leftBy(cycle: string): Record<string, Record<string, Encoded>> {
    const record = this.left.get(cycle);
    if (record?.t === "left") return this.values.get(record.value) as never;
    return { "": this.values.get(record?.graphState ?? {}) as Record<string, Encoded> };
  }

  /** Takes in a record that was read, or one that this replay has just written. */
  amend(record: DiscardRecord | MovedRecord | Extract<JournalRecord, { t: "unclaimed" }>): void {
    if (record.t === "discard") return this.discarded(record);
    if (record.t === "moved") return this.moved(record);
    // What lies inside one of them stands again when that one is asked for again.
    const uids = new Set<string | null | undefined>(record.uids);
    for (const uid of record.uids) {
      const entry = this.byUid.get(uid);
      if (entry && !uids.has(entry.owner)) entry.orphaned = true;
    }
  }

  private read(record: JournalRecord): void {
    switch (record.t) {
      case "run":
        this.header ??= record;
        this.format = record.format;
        return;
      case "begin":
        this.keptForOthers.clear();
        // Format 1 does not say when work that was left out is asked for again.
        if (this.format === 1) for (const entry of this.byUid.values()) entry.orphaned = false;
        return;
      case "submit":
        return this.submitted(record);
      case "placed":
      case "start": {
        const entry = this.byUid.get(record.uid);
        if (entry) entry.executions = record.execution;
        return;
      }
      case "retry":
        return this.attemptFailed(record.uid);
      case "end":
        return this.ended(record);
      case "ready": {
        const agent = this.agents.get(record.uid);
        if (agent && record.loops) agent.loops = true;
        return agent?.ready(record.agentState);
      }
      case "discard":
      case "moved":
      case "unclaimed":
        return this.amend(record);
      case "change": {
        for (const pair of record.apart ?? []) this.apart.add(pair);
        if (record.cause === "arguments") this.keptForOthers.add(record.uid);
        const agent = record.cause === "agent" ? this.agents.get(record.uid) : undefined;
        if (agent && record.verdict === "stopped") agent.disproved = true;
        return;
      }
      case "metric": {
        const { key, name, step } = record;
        this.metrics.set(key, record);
        this.nextSteps.set(name, Math.max(this.nextSteps.get(name) ?? 0, Math.floor(step) + 1));
        return;
      }
      case "checkpoint":
      case "step":
      case "node":
        return this.cycleAdvanced(record);
      case "controls":
        this.controls = { ...record.controls, pausing: false };
        return;
      case "pause":
      case "continue":
        this.question = record.t === "pause" && record.reason === "question" ? record : undefined;
        return;
      case "fork":
        this.forkEdits = this.values.get(record.value);
        return;
      case "edit":
        this.forkEdits = undefined;
        return;
      case "state":
        this.forkEdits = undefined;
        this.left.set(uidOf("cycle", (this.cycleOfStep.get(record.step) ?? 0) + 1), record);
        return;
      case "left":
        this.left.set(record.thread, record);
        return;
      default:
    }
  }

  private submitted(submit: SubmitEvent<Stored>): void {
    const { uid, kind, name, key, place, service, dependencies, fingerprint, args } = submit;
    const earlier = this.byUid.get(uid);
    const [stem, ordinal] = splitKey(key);
    const owner = kind === "service" ? submit.caller : submit.owner;
    // An agent and a cycle go on from their state, and so date from when they were first asked for.
    const continued = kind === "service" || this.cycles.has(uid) ? earlier : undefined;
    const parent = owner ? this.byUid.get(owner) : undefined;
    const around = kind === "service" ? undefined : parent?.tick;
    const tick = owner && submit.tick ? { agent: owner, name: submit.tick } : around;
    // oxfmt-ignore
    const entry: Entry = {
      uid, kind, name, key, place, service, dependencies, fingerprint, owner,
      anew: submit.anew, ordinal: earlier?.ordinal ?? ordinal, parent, tick,
      start: continued?.start ?? this.starts.latest, submitted: continued?.submitted ?? this.order,
      args: (kind === "task" || kind === "action") && isSimple(args) ? undefined : args, sample: undefined,
      executions: earlier?.executions ?? 0, failures: earlier?.failures ?? 0, spent: earlier?.spent ?? 0,
      state: undefined, value: null, group: 0, inputs: undefined, causes: undefined, changedAgent: false, order: 0,
      again: undefined, discarded: false, orphaned: false, use: undefined,
    };
    if (kind === "task" && !tick) entry.sample = this.sampleFor(entry, args);
    if (kind === "task" && !tick && this.header.fork?.step === null) this.forkEdits = undefined;
    if (kind === "service") this.services.set(uid, submit);
    if (kind === "service" && !earlier) this.agents.set(uid, new AgentLog());
    if (earlier?.changedAgent) this.repeatedAction(earlier);
    this.adopt(uid, earlier?.owner, owner);
    this.byUid.set(uid, entry);
    append(this.byStem, stem, entry);
    this.highest[kind] = Math.max(this.highest[kind], parseUid(uid).number);
  }

  /** Format 1 undid a failed action's change without a record of that. Any other is still in the state. */
  private repeatedAction(earlier: Entry): void {
    const agent = this.agents.get(earlier.service ?? "");
    earlier.orphaned = true;
    if (this.format > 1 || earlier.state !== "failed" || agent?.changes.at(-1) !== earlier) return;
    earlier.discarded = true;
    agent.rollBack(agent.changes.length - 1);
  }

  private sampleFor(entry: Entry, args: Stored): Sample {
    const latest = this.samples.get(entry.name)?.at(-1);
    if (latest?.entry.start === entry.start) return latest;
    const sample = { entry, args };
    append(this.samples, entry.name, sample);
    return sample;
  }

  private attemptFailed(uid: string): void {
    const entry = this.byUid.get(uid);
    if (!entry) return;
    entry.failures++;
    entry.spent++;
    this.retried.set(uid, this.order);
  }

  private ended({ uid, state, value, group = 0, inputs, causes, agentState }: EndEvent<Stored>): void {
    const entry = this.byUid.get(uid);
    if (!entry) return;
    entry.state = state;
    entry.value = value;
    entry.group = group;
    entry.inputs = inputs;
    entry.causes = causes;
    entry.changedAgent = agentState !== undefined;
    entry.order = this.order;
    this.groups = Math.max(this.groups, group + 1);
    if (state === "failed") {
      if (entry.kind === "task" && entry.executions > entry.failures) entry.failures++;
      entry.spent = 0;
      this.retried.delete(uid);
    }
    if (!entry.service) return;
    this.agents.get(entry.service)?.acted(entry, agentState);
    if (entry.tick && entry.tick.agent !== entry.service) this.agents.get(entry.tick.agent)?.called(entry);
    if (state !== "cancelled") this.workedOn(entry.service);
  }

  private workedOn(uid: string): void {
    if (this.keptForOthers.has(uid)) this.mixed.add(uid);
  }

  private cycleAdvanced(record: Extract<JournalRecord, { t: "checkpoint" | "step" | "node" }>): void {
    if (record.t === "checkpoint") {
      if (this.cycles.has(record.thread)) return;
      this.cycles.set(record.thread, { firstStep: undefined, lastStep: undefined, unfinished: new Set() });
    } else if (record.t === "step") {
      this.nextStep = Math.max(this.nextStep, record.step + 1);
      this.cycleOfStep.set(record.step, record.cycle);
      const cycle = this.cycles.get(uidOf("cycle", record.cycle + 1));
      if (cycle) Object.assign(cycle, { firstStep: cycle.firstStep ?? record.step, lastStep: record.step });
    } else {
      const uid = uidOf("cycle", record.place.cycle + 1);
      const paths = this.cycles.get(uid)?.unfinished;
      this.workedOn(uid);
      if (record.state === "done") paths?.delete(record.place.path);
      else paths?.add(record.place.path);
    }
  }

  private moved({ uid, owner, ordinal, place }: MovedRecord): void {
    const entry = this.byUid.get(uid);
    if (!entry) return;
    this.adopt(uid, entry.owner, owner);
    Object.assign(entry, { owner, ordinal, place: place ?? entry.place, orphaned: false });
  }

  private discarded({ uids, steps, agents }: DiscardRecord): void {
    for (const entry of uids.flatMap((uid) => this.byUid.get(uid) ?? [])) {
      const from = steps[entry.uid];
      entry.discarded = true;
      for (const child of this.childrenOf(entry))
        child.orphaned ||= from === undefined || (child.place?.step ?? from) >= from;
      this.left.delete(entry.uid);
      if (from === undefined) this.mixed.delete(entry.uid);
      if (from === undefined) this.cycles.delete(entry.uid);
      else this.cycles.get(entry.uid)?.unfinished.clear();
    }
    for (const [uid, count] of Object.entries(agents)) this.agents.get(uid)?.rollBack(count);
  }

  private adopt(uid: string, from: string | null | undefined, to: string | null | undefined): void {
    if (from && from !== to) this.children.get(from)?.delete(uid);
    if (to) this.children.set(to, (this.children.get(to) ?? new Set<string>()).add(uid));
  }
}
