import Denque from "denque";
import type { ReadyTask, Slot } from "../../flow/backend.ts";

/**
 * A backend's slots. A task that waits for work of its own lends its slots, but only to deeper tasks: so
 * nesting cannot deadlock, and a long queue of parents does not all start and hold a worker each.
 */
export class Slots {
  private active = 0;
  private readonly lenders = new Set<Lease>();
  private readonly returning = new Denque<{ lease: Lease; resume: () => void }>();
  /** Deepest first. */
  private readonly queues: { depth: number; queue: Denque<ReadyTask> }[] = [];
  private readonly lanes = new Set<number>();
  private pumping = false;

  constructor(
    readonly limit: number,
    private readonly granted: (task: ReadyTask, lease: Lease) => void,
    private readonly laned = true,
  ) {}

  request(task: ReadyTask): void {
    this.queueAt(task.depth).push(task);
    this.pump();
  }

  /** For tasks that were taken from the head of one queue, and have not run. */
  putBack(tasks: ReadyTask[]): void {
    if (tasks.length === 0) return;
    for (const task of tasks.toReversed()) this.queueAt(task.depth).unshift(task);
    this.pump();
  }

  lend(lease: Lease): void {
    if (this.lenders.has(lease)) return;
    this.active -= lease.cpus;
    this.lenders.add(lease);
    this.pump();
  }

  reclaim(lease: Lease, resume: () => void): void {
    this.returning.push({ lease, resume });
    this.pump();
  }

  release(lease: Lease): void {
    if (!this.lenders.delete(lease)) this.active -= lease.cpus;
    if (lease.lane !== undefined) this.lanes.delete(lease.lane);
    this.pump();
  }

  /** Starts all that can start. */
  pump(): void {
    if (this.pumping) return;
    this.pumping = true;
    try {
      while (this.advance());
    } finally {
      this.pumping = false;
    }
  }

  private advance(): boolean {
    const returning = this.returning.peekFront();
    if (returning) {
      const { lease, resume } = returning;
      if (this.lenders.has(lease) && !lease.waiting) {
        if (this.active + lease.cpus > this.limit) return false;
        this.lenders.delete(lease);
        this.active += lease.cpus;
      }
      this.returning.shift();
      resume();
      return true;
    }
    for (const { depth, queue } of this.queues) {
      while (queue.peekFront()?.cancelled) queue.shift();
      const next = queue.peekFront();
      if (!next) continue;
      // Nothing overtakes it, or a task that needs many slots might never get them.
      if (this.active + this.reserved(depth) + next.cpus > this.limit) return false;
      queue.shift();
      this.active += next.cpus;
      this.granted(next, new Lease(this, next.cpus, depth, this.takeLane()));
      return true;
    }
    return false;
  }

  /** @internal */
  queueAt(depth: number): Denque<ReadyTask> {
    for (const level of this.queues) if (level.depth === depth) return level.queue;
    const queue = new Denque<ReadyTask>();
    this.queues.push({ depth, queue });
    this.queues.sort((a, b) => b.depth - a.depth);
    return queue;
  }

  private reserved(depth: number): number {
    let cpus = 0;
    if (depth < Infinity) for (const lease of this.lenders) if (lease.depth >= depth) cpus += lease.cpus;
    return cpus;
  }

  private takeLane(): number | undefined {
    if (!this.laned) return undefined;
    let lane = 0;
    while (this.lanes.has(lane)) lane++;
    this.lanes.add(lane);
    return lane;
  }
}

/** The slots that one attempt holds, or the attempts of one batch in turn. */
export class Lease implements Slot {
  private awaited = 0;
  private holders = 1;

  constructor(
    private readonly slots: Slots,
    readonly cpus: number,
    readonly depth: number,
    readonly lane: number | undefined,
  ) {}

  get waiting(): boolean {
    return this.awaited > 0;
  }

  wait(): void {
    this.awaited++;
    if (this.holders > 0) this.slots.lend(this);
  }

  /** The last awaited result is held back until the task has its slots again. */
  resume(deliver: () => void): void {
    this.awaited--;
    if (this.holders === 0 || this.waiting) deliver();
    else this.slots.reclaim(this, deliver);
  }

  /** For one more attempt. The slots are free once each has released them. */
  share(): this {
    this.holders++;
    return this;
  }

  release(): void {
    this.holders--;
    if (this.holders === 0) this.slots.release(this);
  }
}
