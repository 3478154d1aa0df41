import { Queue } from "../queue.ts";

export interface SlotRequest {
  readonly cpus: number;
  /** How many tasks it is nested in. Infinity under an agent, which a task of any depth may be waiting for. */
  readonly depth: number;
  /** Once set, its place in the queue is dropped. */
  readonly cancelled: boolean;
  granted(lease: Lease): void;
}

/**
 * A backend's slots. A task that waits for work of its own lends its slots, but only to deeper tasks: so
 * nesting cannot deadlock, and a long queue of parents does not all start and hold a worker each.
 */
export class Slots {
  private active = 0;
  private readonly lenders = new Set<Lease>();
  private readonly returning = new Queue<{ lease: Lease; resume: () => void }>();
  /** Deepest first. */
  private readonly queues: { depth: number; queue: Queue<SlotRequest> }[] = [];
  private readonly lanes = new Set<number>();
  private pumping = false;

  constructor(private readonly limit: number) {}

  request(request: SlotRequest): void {
    this.queueAt(request.depth).push(request);
    this.pump();
  }

  /**
   * Takes those that `fit` from the head of the queue, to use a slot that is already held. It takes at most half
   * of one slot's share, so that the last of a queue is spread over all slots.
   */
  take<R extends SlotRequest>(depth: number, most: number, fits: (request: R) => boolean): R[] {
    const queue = this.queueAt(depth) as Queue<R>;
    const count = Math.min(most, Math.floor(queue.length / this.limit / 2));
    const taken: R[] = [];
    for (
      let next;
      taken.length < count && (next = queue.peek()) && (next.cancelled || fits(next));
      queue.shift()
    )
      if (!next.cancelled) taken.push(next);
    return taken;
  }

  /** Undoes `take`. */
  putBack(requests: SlotRequest[]): void {
    if (requests[0]) this.queueAt(requests[0].depth).unshift(requests);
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
    const returning = this.returning.peek();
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
      while (queue.peek()?.cancelled) queue.shift();
      const next = queue.peek();
      if (!next) continue;
      // Nothing overtakes it, or a task that needs many slots might never get them.
      if (this.active + this.reserved(depth) + next.cpus > this.limit) return false;
      queue.shift();
      this.active += next.cpus;
      next.granted(new Lease(this, next.cpus, depth, this.takeLane()));
      return true;
    }
    return false;
  }

  private queueAt(depth: number): Queue<SlotRequest> {
    for (const level of this.queues) if (level.depth === depth) return level.queue;
    const queue = new Queue<SlotRequest>();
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
    if (this.limit === Infinity) return undefined;
    let lane = 0;
    while (this.lanes.has(lane)) lane++;
    this.lanes.add(lane);
    return lane;
  }
}

/** The slots that one attempt holds. */
export class Lease {
  private awaited = 0;
  private released = false;

  constructor(
    readonly slots: Slots,
    readonly cpus: number,
    readonly depth: number,
    readonly lane: number | undefined,
  ) {}

  get waiting(): boolean {
    return this.awaited > 0;
  }

  wait(): void {
    this.awaited++;
    if (!this.released) this.slots.lend(this);
  }

  /** The last awaited result is held back until the task has its slots again. */
  resume(deliver: () => void): void {
    this.awaited--;
    if (this.released || this.waiting) deliver();
    else this.slots.reclaim(this, deliver);
  }

  release(): void {
    if (this.released) return;
    this.released = true;
    this.slots.release(this);
  }
}
