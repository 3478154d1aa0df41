import type { BackendInfo } from "../journal/records.ts";
import { cut, firstWhere, union, type Interval } from "./intervals.ts";
import type { Attempt, Item } from "./item.ts";
import type { Trace } from "./trace.ts";
import { Track, type Cause } from "./track.ts";

/** On these a free slot means that the task can start. A cluster may keep it waiting with every slot free. */
const LOCAL = new Set(["inline", "threads", "processes"]);

/**
 * The chain of work that decided how long the run took, found from its end backwards: whatever ended last
 * before a moment is what that moment waited for. Its stretches cover the run's time exactly once.
 */
export class CriticalPath {
  /** The stretches, latest first, each with its cause as its look. */
  readonly track = new Track(1);
  readonly items = new Set<Item>();
  private readonly inNodes: Interval[];
  private readonly releases = new Map<string, Float64Array>();

  constructor(
    private readonly trace: Trace,
    private readonly backends: BackendInfo[],
    private readonly halts: Interval[],
    readonly end: number,
  ) {
    const { starts, ends } = trace.campaign.node;
    this.inNodes = union(starts.map((start, index) => [start, ends[index] as number]));
    this.cover(trace.root, [trace.root.start, end], "code");
  }

  /** `own` is the cause of the time that none of the children accounts for. */
  private cover(owner: Item, [from, to]: Interval, own: Cause): void {
    let cursor = to;
    // An agent lives as long as the run, which waits only for its actions.
    const children = owner.children?.filter(({ kind, end }) => kind !== "service" && end > from) ?? [];
    children.sort((a, b) => Math.min(a.end, to) - Math.min(b.end, to));
    for (let child; cursor > from && (child = children.pop());) {
      const end = Math.min(child.end, to);
      if (end > cursor || child.start >= cursor) continue;
      this.own(owner, [end, cursor], own);
      cursor = this.follow(child, [from, end], own);
    }
    this.own(owner, [from, cursor], own);
  }

  /** Goes back through an item and the dependencies that held it up, and gives the moment it reaches. */
  private follow(last: Item, [from, to]: Interval, around: Cause): number {
    for (let item = last, cursor = to; ;) {
      this.items.add(item);
      const start = Math.min(Math.max(from, item.start), cursor);
      if (item.kind !== "task" && item.kind !== "action") {
        const own =
          item.kind === "span" ? (item.children && !this.trace.imported ? around : "running") : "code";
        this.cover(item, [start, cursor], item.kind === "cycle" ? "overhead" : own);
        return start;
      }
      const needed = this.trace.lastDependency(item);
      const heldUp = needed && needed.end > start && needed.end <= item.begun;
      const ready = heldUp ? Math.min(needed.end, cursor) : start;
      this.attempts(item, [ready, cursor]);
      if (!heldUp) return start;
      [item, cursor] = [needed, ready];
    }
  }

  private attempts(item: Item, [ready, to]: Interval): void {
    const only = item.begun === Infinity ? [] : [{ started: item.begun, finished: item.end }];
    const attempts: Attempt[] = item.attempts ?? only;
    let cursor = to;
    const clamp = (at: number): number => Math.max(ready, Math.min(at, cursor));
    for (const { started, finished, delayMs = 0 } of attempts.toReversed()) {
      const ended = clamp(finished ?? Infinity);
      const queued = clamp(ended + delayMs);
      this.wait(item, [queued, cursor]);
      this.add(item, [ended, queued], "delay");
      cursor = clamp(started);
      this.cover(item, [cursor, ended], "running");
    }
    this.wait(item, [ready, cursor]);
  }

  /** A wait is for a slot until the last one is set free. The rest is dispatch, and a worker's start. */
  private wait(item: Item, [from, to]: Interval): void {
    if (from >= to) return;
    const local = LOCAL.has(this.backends.find(({ name }) => name === item.backend)?.kind ?? "");
    const started = item.state !== "pending" && item.begun < Infinity;
    let freed = to;
    if (item.kind === "task" && local && started) {
      const ends = this.releasesOn(item.backend ?? "");
      const latest = ends[firstWhere(ends.length, (i) => (ends[i] as number) > to) - 1];
      freed = Math.max(from, latest ?? from);
    }
    this.add(item, [freed, to], "overhead");
    this.add(item, [from, freed], "waiting");
  }

  private releasesOn(backend: string): Float64Array {
    const ends =
      this.releases.get(backend) ?? Float64Array.from(this.trace.tracksOf(backend).slots.ends).sort();
    this.releases.set(backend, ends);
    return ends;
  }

  /** In a cycle, the time inside a node is the user's, and the time between nodes is the engine's. */
  private own(item: Item, time: Interval, cause: Cause): void {
    if (time[0] >= time[1]) return;
    if (cause !== "overhead") return this.add(item, time, cause);
    cut(time, this.inNodes, (piece, inside) => this.add(item, piece, inside ? "code" : "overhead"));
  }

  private add(item: Item, time: Interval, cause: Cause): void {
    if (time[0] >= time[1]) return;
    // A pause starts nothing new, but what is running goes on.
    const goesOn = cause === "running" && item.kind !== "span";
    cut(time, goesOn ? [] : this.halts, ([start, end], halted) => {
      this.track.add(item, { start, end, look: halted ? "paused" : cause, lane: 0, weight: 0 });
    });
  }
}
