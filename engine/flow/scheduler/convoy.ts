import type { Encoded } from "../../values/encoded.ts";
import type { Followers, Job, JobListener, RunningJob } from "../backend.ts";
import type { Lease } from "./slots.ts";
import type { TaskWork } from "./task-work.ts";

/** A round trip to a worker costs about this much, so a longer task gains little by sharing one. */
const SHORT_MS = 0.25;
/** How many short runs in a row make a function count as short. */
const PROOF = 8;
const LONGEST = 128;
/** Bytes, and arguments that weigh more, travel alone: they would be sent again each time that their task is called back. */
const LIGHT = 2048;

/** Short tasks that go to a worker in one message, and then take turns on the slot of the task that leads them. */
export class Convoy implements Followers {
  private begun = 0;

  constructor(
    private readonly members: TaskWork[],
    readonly jobs: Job[],
    private readonly lease: Lease,
    private readonly done: () => void,
  ) {}

  get left(): number {
    return this.members.length - this.begun;
  }

  next(running: RunningJob): JobListener {
    const index = this.begun++;
    if (this.left === 0) this.done();
    return (this.members[index] as TaskWork).follow(this.jobs[index] as Job, this.lease, running);
  }

  recall(): void {
    if (this.left === 0) return;
    const waiting = this.members.splice(this.begun).filter((task) => task.alight());
    this.lease.slots.putBack(waiting);
    this.done();
  }
}

/** Learns which functions are short, and decides who rides with whom. */
export class Convoys {
  private readonly streaks = new Map<string, number>();
  private underway = 0;
  private stops = 0;
  private readonly onIdle: (() => void)[] = [];
  /** Tasks that a backend has been given and has neither started nor queued, as when their worker is loading. */
  private dispatched = 0;
  private readonly onStarted: (() => void)[] = [];

  /** Whether a task may yet start without the scheduler's word. */
  get pending(): boolean {
    return this.underway > 0 || this.dispatched > 0;
  }

  addDispatched(): void {
    this.dispatched++;
  }

  removeDispatched(): void {
    if (--this.dispatched > 0 || this.onStarted.length === 0) return;
    for (const resume of this.onStarted.splice(0)) resume();
  }

  /** Calls `fn` once the starts that are pending now are on record. It may have to ask again. */
  async after(fn: () => void): Promise<void> {
    if (this.dispatched > 0) await new Promise<void>((resolve) => this.onStarted.push(resolve));
    await this.between(fn);
  }

  /** `took` is absent for a job that did more than compute, such as start a task. */
  measured(task: TaskWork, took = Infinity): void {
    const { routine } = task;
    this.streaks.set(routine, took < SHORT_MS ? (this.streaks.get(routine) ?? 0) + 1 : 0);
  }

  behind(leader: TaskWork, job: Job, lease: Lease): Convoy | undefined {
    if (this.stops > 0 || !this.isShort(leader)) return undefined;
    const members = lease.slots
      .take<TaskWork>(lease.depth, LONGEST, (task) => this.isShort(task) && task.canFollow(job))
      .filter((task) => !task.detained());
    if (members.length === 0) return undefined;
    this.underway++;
    const jobs = members.map((task) => task.board());
    return new Convoy(members, jobs, lease, () => {
      if (--this.underway === 0) for (const resume of this.onIdle.splice(0)) resume();
    });
  }

  /** Calls `fn` at a moment when no batch is with a worker, as a pause needs. */
  async between<T>(fn: () => T): Promise<T> {
    this.stops++;
    if (this.underway > 0) await new Promise<void>((resolve) => this.onIdle.push(resolve));
    this.stops--;
    return fn();
  }

  private isShort(task: TaskWork): boolean {
    return task.cpus === 1 && (this.streaks.get(task.routine) ?? 0) >= PROOF;
  }
}

export function isLight(...values: Encoded[]): boolean {
  return spare(values, LIGHT) >= 0;
}

/** What is left of the budget. It stops once that is spent, so a huge value costs no more than a small one. */
function spare(node: Encoded, budget: number): number {
  if (typeof node === "string") return budget - node.length;
  if (typeof node !== "object" || node === null) return budget - 8;
  if (node instanceof Uint8Array) return -1;
  let left = budget - 8;
  for (const child of Array.isArray(node) ? node : Object.values(node)) {
    if (left < 0) break;
    left = spare(child, left);
  }
  return left;
}
