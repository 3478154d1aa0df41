import type { BackendInfo } from "../../store/journal/records.ts";
import { GEN_AI } from "../../telemetry/gen-ai.ts";
import { cut, firstWhere, union, type Interval } from "./intervals.ts";
import type { Attempt, Item } from "./item.ts";
import type { Trace } from "./trace.ts";
import { Track, type Cause } from "./track.ts";

/** On these a free slot means that the task can start. A cluster may keep it waiting with every slot free. */
const LOCAL = new Set(["inline", "threads", "processes"]);
/** Shorter gaps between a backend's attempts are not told apart from them. */
const MIN_IDLE_MS = 5;

interface SlotUse {
  /** When each attempt ended, in order. */
  ends: Float64Array;
  /** When any was running. */
  busy: Interval[];
}

/**
 * The chain of work that decided how long the run took, found from its end backwards: whatever ended last
 * before a moment is what that moment waited for. Its stretches cover the run's time exactly once.
 */
export class CriticalPath {
  /** The stretches, latest first, each with its cause as its look. */
  readonly track = new Track(1);
  readonly items = new Set<Item>();
  private readonly inNodes: Interval[];
  private readonly uses = new Map<string, SlotUse>();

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
    const children = owner.children?.filter((child) => child.end > from && this.canHoldUp(child)) ?? [];
    children.sort((a, b) => Math.min(a.end, to) - Math.min(b.end, to));
    for (let child = children.pop(); child && cursor > from; child = children.pop()) {
      const end = Math.min(child.end, to);
      if (end > cursor || child.start >= cursor) continue;
      this.own(owner, [end, cursor], own);
      cursor = this.follow(child, [from, end], own);
    }
    this.own(owner, [from, cursor], own);
  }

  /** The run waits for an agent's actions, not for its life. A tool's span would hide the task beside it. */
  private canHoldUp(item: Item): boolean {
    if (item.kind !== "span") return item.kind !== "service";
    const tool = this.trace.usage.get(item)?.attributes[GEN_AI.operation] === "execute_tool";
    return !tool || this.trace.imported || item.children !== undefined;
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

  /** A wait is for a slot while others run, until one is set free. The rest is dispatch, and workers starting. */
  private wait(item: Item, [from, to]: Interval): void {
    if (from >= to) return;
    const local = LOCAL.has(this.backends.find(({ name }) => name === item.backend)?.kind ?? "");
    const started = item.state !== "pending" && item.begun < Infinity;
    if (item.kind === "action" && local) {
      const awake = Math.max(from, Math.min(to, this.trace.find(item.service ?? "")?.begun ?? from));
      this.add(item, [awake, to], "waiting");
      return this.add(item, [from, awake], "overhead");
    }
    if (item.kind !== "task" || !local || !started) return this.add(item, [from, to], "waiting");
    const { ends, busy } = this.useOf(item.backend ?? "");
    const freed = Math.max(from, ends[firstWhere(ends.length, (i) => (ends[i] as number) > to) - 1] ?? from);
    this.add(item, [freed, to], "overhead");
    if (from < freed)
      cut([from, freed], busy, (piece, inside) => this.add(item, piece, inside ? "waiting" : "overhead"));
  }

  private useOf(backend: string): SlotUse {
    const known = this.uses.get(backend);
    if (known) return known;
    const { slots } = this.trace.tracksOf(backend);
    const [starts, ends] = [new Float64Array(slots.starts).sort(), new Float64Array(slots.ends).sort()];
    const busy: Interval[] = [];
    starts.forEach((start, position) => {
      const last = busy.at(-1);
      const end = ends[position] as number;
      if (last && start - last[1] < MIN_IDLE_MS) last[1] = end;
      else busy.push([start, end]);
    });
    this.uses.set(backend, { ends, busy });
    return { ends, busy };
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
