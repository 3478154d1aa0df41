// Limits: holds a run's new work when there is no room for it, and records what the run has used.
//
// Only what the campaign itself begins is held: its tasks, its graphs' steps and its agents' ticks. A running task is
// never made to wait, so nothing deadlocks, and the run shows as paused once none is left. A run with no limit has no
// `Budget`, and pays nothing for this.
import Denque from "denque";
import type { Place } from "../../flow/events.ts";
import type { Owner } from "../../flow/scheduler/owner.ts";
import type { TaskWork } from "../../flow/scheduler/task-work.ts";
import { Work } from "../../flow/scheduler/work.ts";
import type { Limits, Meters, MetersRecord } from "../../store/journal/budget-records.ts";
import type { PausePoint } from "../../store/journal/control-records.ts";
import type { JournalRecord, SpanRecord } from "../../store/journal/records.ts";
import { now } from "../../system/clock.ts";
import { Account, type AccountSite } from "./account.ts";
import { OVERRUN } from "./limit-text.ts";

const REVIEW_MS = 250;
/** A campaign that is about to return must not be paused for a loop that it no longer needs. */
const LOOP_PATIENCE_MS = 1000;
/** While only time passes, the meters are recorded at each such share of the limit, and at least this often. */
const MIN_SHARE = 0.001;
const MAX_SILENCE_MS = 60_000;

export interface BudgetListener {
  append(record: MetersRecord): void;
  /** Undefined once the limits no longer hold the run. */
  stopped(point: PausePoint | undefined): void;
}

interface HeldStep {
  cycle: Work;
  step: number | null;
  nodes: string[];
  release(): void;
}

export class Budget {
  private readonly account: Account;
  private readonly tasks = new Denque<TaskWork>();
  private steps: HeldStep[] = [];
  private loopsHeldSince: number | undefined;
  private readonly actions = new Set<string>();
  private readonly nodes = new Map<string, Required<Place>>();
  private shown: PausePoint | undefined;
  private recorded: MetersRecord | undefined;
  private timer: NodeJS.Timeout | undefined;
  private reviewing = false;
  private overrun = false;

  /** `past` is all that the journal holds. */
  constructor(
    site: AccountSite,
    past: Iterable<JournalRecord<unknown>>,
    private readonly listener: BudgetListener,
  ) {
    this.account = new Account(site);
    for (const record of past) this.count(record);
  }

  /** Whether the run is paused here, with nothing under way that the end of its process would cut short. */
  get atRest(): boolean {
    if (!this.shown || this.account.working || this.account.calling || this.actions.size > 0) return false;
    return [...this.nodes.values()].every((place) => this.holdsWithin(place));
  }

  /** Throws if they are refused. They act at the next `review`. */
  setLimits(limits: Limits): void {
    this.account.setLimits(limits);
    this.overrun = false;
  }

  /** Once the journal has this start's `begin`. */
  open(): void {
    this.account.admitUnderWay();
    this.timer = setInterval(() => this.review(), REVIEW_MS).unref();
  }

  /** Before the journal's last record. */
  close(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.record(true);
  }

  observe(record: JournalRecord<unknown>): void {
    const unheld = record.t === "span" && !this.overrun && this.unheld(record);
    const { tokens } = this.account;
    this.count(record);
    if (record.t === "end" && this.tasks.length + this.steps.length > 0) this.reviewSoon();
    if (!unheld || this.account.tokens <= tokens) return;
    this.overrun = true;
    console.warn(OVERRUN);
    this.record(true);
  }

  /** Asked as a task is about to start. */
  detain(task: TaskWork): boolean {
    if (task.depth !== 1 || task.fromCache) return false;
    if (!this.account.lack(task)) {
      this.account.admit(task);
      return false;
    }
    this.tasks.push(task);
    this.reviewSoon();
    return true;
  }

  /** A graph inside a task is running work. */
  stopsStepOf(cycle: Work): boolean {
    return cycle.depth === 0 && this.account.lack() !== undefined;
  }

  /** Resolves when there is room, or the cycle has been cancelled. */
  holdStep(cycle: Work, step: number | null, nodes: string[]): Promise<void> {
    this.reviewSoon();
    return new Promise((release) => void this.steps.push({ cycle, step, nodes, release }));
  }

  /** Asked as a loop is about to tick. A running task may be waiting for what the loop does. */
  holdsLoops(): boolean {
    if (this.account.working || !this.account.lack()) return false;
    this.loopsHeldSince ??= now();
    return true;
  }

  /** Lets go of all that now has room, and brings the record in line with what is left. */
  review(changed = false): void {
    if (!this.timer) return;
    this.release();
    const point = this.account.working ? undefined : this.stop();
    const moved = point?.detail !== this.shown?.detail;
    this.record(changed || moved);
    if (!moved) return;
    this.shown = point;
    this.listener.stopped(point);
  }

  private count(record: JournalRecord<unknown>): void {
    this.account.add(record);
    if (record.t === "start" && record.uid.startsWith("action.")) this.actions.add(record.uid);
    else if (record.t === "end") this.actions.delete(record.uid);
    else if (record.t === "node") {
      const key = `${record.place.cycle} ${record.place.path}`;
      if (record.state === "running") this.nodes.set(key, record.place);
      else this.nodes.delete(key);
    } else if (record.t === "begin") {
      this.actions.clear();
      this.nodes.clear();
    }
  }

  private reviewSoon(): void {
    if (this.reviewing) return;
    this.reviewing = true;
    setImmediate(() => {
      this.reviewing = false;
      this.review();
    });
  }

  private release(): void {
    // A task is only queued again here. It is counted when its turn comes, and may then be held once more.
    let ahead = 0;
    for (let left = this.tasks.length; left > 0; left--) {
      const task = this.tasks.peekFront() as TaskWork;
      if (!task.cancelled && this.account.lack(task, ahead)) break;
      this.tasks.shift();
      if (task.cancelled) continue;
      task.requeue();
      ahead += this.account.unreserved(task);
    }
    const room = !this.account.lack();
    if (room) this.loopsHeldSince = undefined;
    const waiting = this.steps.filter(({ cycle }) => cycle.cancelled || !cycle.ended);
    this.steps = waiting.filter(({ cycle }) => !room && !cycle.cancelled);
    for (const held of waiting) if (room || held.cycle.cancelled) held.release();
  }

  private stop(): PausePoint | undefined {
    const [held] = this.steps;
    const task = held ? undefined : this.tasks.peekFront();
    const looping = now() - (this.loopsHeldSince ?? Infinity) > LOOP_PATIENCE_MS;
    const limit = (held || task || looping) && this.account.lack(task);
    if (!limit) return undefined;
    const { cycle = null, step = null, node } = (held?.cycle ?? task)?.place ?? {};
    return {
      reason: "limit",
      cycle,
      step: held ? held.step : step,
      nodes: held?.nodes ?? (node ? [node] : []),
      task: task?.uid ?? null,
      editable: false,
      detail: this.account.explain(limit, task),
      limit,
    };
  }

  /** Whether a running node is waiting for something that is held: its task, its subgraph, or a graph that it runs. */
  private holdsWithin({ cycle, node }: Required<Place>): boolean {
    const inside = (work: Work, nodes: (string | undefined)[]): boolean =>
      work.place?.cycle === cycle
        ? nodes.some((held) => `${held}:`.startsWith(`${node}:`))
        : isUnder(work.owner, cycle);
    return (
      this.steps.some((held) => inside(held.cycle, held.nodes)) ||
      this.tasks.toArray().some((task) => inside(task, [task.place?.node]))
    );
  }

  /** Whether a model that is called now is called past a limit, by code that has nowhere to be held. */
  private unheld({ owner }: SpanRecord): boolean {
    if (this.account.working || this.nodes.size > 0 || owner?.startsWith("service.")) return false;
    return this.account.lack()?.names.some((name) => name === "tokens" || name === "cost") ?? false;
  }

  private record(always: boolean): void {
    const at = now();
    const { recorded } = this;
    // Tasks that keep ending must not each write a record.
    if (!always && at - (recorded?.at ?? 0) < REVIEW_MS / 2) return;
    const holding = this.tasks.length + this.steps.length > 0 || this.loopsHeldSince !== undefined;
    const meters: Meters = { ...this.account.read(), holding, overrun: this.overrun };
    if (!always && recorded && apartFromTime(meters) === apartFromTime(recorded)) {
      const hours = meters.used.coreHours - recorded.used.coreHours;
      const notable = hours >= (this.account.limits.coreHours ?? Infinity) * MIN_SHARE;
      if (hours === 0 || (!notable && at - recorded.at < MAX_SILENCE_MS)) return;
    }
    this.recorded = { t: "meters", at, ...meters };
    this.listener.append(this.recorded);
  }
}

function isUnder(owner: Owner, cycle: number): boolean {
  return owner instanceof Work && (owner.place?.cycle === cycle || isUnder(owner.owner, cycle));
}

function apartFromTime({ used, reserved, unmeasured, unpriced, holding }: Meters): string {
  return JSON.stringify([used.tokens, used.cost, used.tasks, reserved > 0, unmeasured, unpriced, holding]);
}
