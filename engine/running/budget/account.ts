import type { TaskWork } from "../../flow/scheduler/task-work.ts";
import {
  LIMIT_NAMES,
  type LimitName,
  type Limits,
  type LimitStop,
  type Meters,
} from "../../store/journal/budget-records.ts";
import { DiskFiles } from "../../store/journal/disk-files.ts";
import type { JournalRecord } from "../../store/journal/records.ts";
import { readPrices } from "../../store/usage/prices.ts";
import { now } from "../../system/clock.ts";
import { InputError } from "../../system/input-error.ts";
import { CallMeter } from "./call-meter.ts";
import { amountText, noPriceText } from "./limit-text.ts";
import { WorkMeter } from "./work-meter.ts";

/** Sums of fractions must not miss a limit that they meet exactly. */
const ROUNDING = 1 - 1e-12;
const PRICE_FORM = 'Give US dollars per million tokens, as { "MODEL": { "input": 0.4, "output": 1.6 } }';

export interface AccountSite {
  /** Where the prices are. */
  workspace: string;
  spanPrefix: string;
}

/** What a run has used and reserved, and whether its limits leave room for more. */
export class Account {
  limits: Limits = {};
  private work = new WorkMeter();
  private calls: CallMeter;
  /** The campaign's tasks that have been let through and have not ended. */
  private readonly admitted = new Set<string>();
  /** Those of them that `work` has yet to count. */
  private readonly unstarted = new Set<string>();
  /** The core-hours that those have stated. */
  private readonly stated = new Map<string, number>();

  constructor(private readonly site: AccountSite) {
    this.calls = new CallMeter(site.spanPrefix);
  }

  get working(): boolean {
    return this.admitted.size > 0;
  }

  get tokens(): number {
    return this.calls.tokens;
  }

  get calling(): boolean {
    return this.calls.open.size > 0;
  }

  add(record: JournalRecord<unknown>): void {
    // What a fork shares with its parent is reused work.
    if (record.t === "fork") {
      this.work = new WorkMeter();
      this.calls = new CallMeter(this.site.spanPrefix);
    }
    this.work.add(record);
    this.calls.add(record);
    if (record.t === "start" || record.t === "end") this.unstarted.delete(record.uid);
    if (record.t !== "end") return;
    this.admitted.delete(record.uid);
    this.stated.delete(record.uid);
  }

  /** For a run that gets its first limit as it goes. */
  admitUnderWay(): void {
    for (const uid of this.work.underWay) {
      this.admitted.add(uid);
      if (!this.work.hasCounted(uid)) this.unstarted.add(uid);
    }
  }

  /** Reads the prices again. A limit on cost that they cannot keep is refused, and then the limits stay as they were. */
  setLimits(limits: Limits): void {
    if (limits.cost !== undefined) {
      const prices = readPrices(new DiskFiles(this.site.workspace));
      const fix = `${PRICE_FORM}, or limit tokens instead.`;
      if (Object.keys(prices).length === 0)
        throw new InputError(
          `A limit on cost needs each model's price in ${this.site.workspace}/prices.json. ${fix}`,
        );
      this.calls.setPrices(prices);
      if (this.calls.unpriced.length > 0) throw new InputError(`${noPriceText(this.calls.unpriced)} ${fix}`);
    }
    this.limits = limits;
  }

  /**
   * Why there is no room for the task, or with none for a step or a tick. Undefined if there is.
   * `ahead` are the core-hours of tasks that will ask before it.
   */
  lack(task?: TaskWork, ahead = 0): LimitStop | undefined {
    const { limits, work } = this;
    // A retry is running work, and so is a job that an earlier start left with a cluster.
    if (task && (this.admitted.has(task.uid) || work.leftInCluster.has(task.uid))) return undefined;
    const unpriced = limits.cost !== undefined && this.calls.unpriced.length > 0;
    const names = LIMIT_NAMES.filter((name) => {
      const limit = limits[name];
      if (limit === undefined) return false;
      if (task && name === "tasks")
        return !work.hasCounted(task.uid) && work.tasks + this.unstarted.size >= limit;
      const taken = this.used(name) + (task && name === "coreHours" ? this.reserved() + ahead : 0);
      const asked = task && name === "coreHours" ? statedBy(task) : 0;
      return taken >= limit * ROUNDING || (taken + asked) * ROUNDING > limit || (name === "cost" && unpriced);
    });
    return names.length > 0 ? { names, unpriced } : undefined;
  }

  /** The core-hours that it states, unless they are reserved already. */
  unreserved(task: TaskWork): number {
    return this.admitted.has(task.uid) ? 0 : statedBy(task);
  }

  admit(task: TaskWork): void {
    const { uid } = task;
    this.admitted.add(uid);
    if (!this.work.hasCounted(uid)) this.unstarted.add(uid);
    if (statedBy(task) > 0) this.stated.set(uid, statedBy(task));
  }

  /** It leaves out what was used, so that one stop reads the same in every start. */
  explain({ names, unpriced }: LimitStop, task?: TaskWork): string {
    const sentences = names.map((name) => {
      const limit = this.limits[name] ?? 0;
      if (name === "cost" && unpriced) return noPriceText(this.calls.unpriced);
      if (name === "coreHours" && task && this.used(name) < limit)
        return `Its limit of ${amountText(name, limit)} has no room for the ${amountText(name, statedBy(task))} that its next task reserves.`;
      return `It has reached its limit of ${amountText(name, limit)}.`;
    });
    return sentences.join(" ");
  }

  read(): Omit<Meters, "holding" | "overrun"> {
    const used = Object.fromEntries(LIMIT_NAMES.map((name) => [name, this.used(name)])) as Meters["used"];
    return {
      used,
      reserved: this.reserved(),
      unmeasured: this.calls.unmeasured,
      unpriced: this.calls.unpriced,
    };
  }

  private used(name: LimitName): number {
    if (name === "coreHours") return this.work.coreHours(now());
    return name === "tasks" ? this.work.tasks : this.calls[name];
  }

  private reserved(): number {
    const at = now();
    let sum = 0;
    for (const [uid, hours] of this.stated) sum += Math.max(0, hours - this.work.coreHoursOf(uid, at));
    return sum;
  }
}

function statedBy({ request, scheduler, cpus }: TaskWork): number {
  const minutes = request.resources?.timeMinutes;
  return minutes === undefined ? 0 : (minutes / 60) * (scheduler.backends.cpusFor(request) ?? cpus);
}
