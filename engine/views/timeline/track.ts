import type { Item } from "./item.ts";

/** What a stretch of the critical path was spent on. `code` is the campaign's own, between its tasks. */
export type Cause = "running" | "waiting" | "delay" | "paused" | "code" | "overhead";

/** How a bar is drawn: an attempt by its outcome, a wait by its cause, and an agent's life as `resident`. */
export type Look = Cause | "done" | "failed" | "cancelled" | "resident";

export interface Bar {
  start: number;
  /** Infinity while it goes on. */
  end: number;
  look: Look;
  /** Null leaves the choice to the track. */
  lane: number | null;
  /** What it adds to the backend's load: slots held, or places in the queue. */
  weight: number;
}

const UNPLACED = -1;

/** Lanes of bars, kept column by column, since every picture of the timeline scans them all. */
export class Track {
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  readonly looks: Look[] = [];
  readonly lanes: number[] = [];
  readonly weights: number[] = [];
  readonly items: Item[] = [];
  laneCount = 0;
  /** The lane in which bars overlap, once there are more at a time than lanes. */
  overflow: number | null = null;
  private unplaced: number[] = [];
  private readonly lastInLane: number[] = [];

  constructor(private readonly maxLanes: number) {}

  add(item: Item, { start, end, look, lane, weight }: Bar): number {
    const index = this.items.push(item) - 1;
    this.starts.push(start);
    this.ends.push(end);
    this.looks.push(look);
    this.weights.push(weight);
    this.lanes.push(lane ?? UNPLACED);
    if (lane === null) this.unplaced.push(index);
    else this.laneCount = Math.max(this.laneCount, lane + 1);
    return index;
  }

  update(index: number, { start, end, look, weight }: Bar): void {
    this.weights[index] = weight;
    this.starts[index] = start;
    this.ends[index] = end;
    this.looks[index] = look;
  }

  /** Gives each new bar the first free lane. A bar never moves again, so nothing jumps as a run streams in. */
  pack(): void {
    const { starts, ends, lastInLane, maxLanes } = this;
    for (const index of this.unplaced.sort((a, b) => (starts[a] as number) - (starts[b] as number))) {
      const start = starts[index] as number;
      let lane = 0;
      while (lane < lastInLane.length && (ends[lastInLane[lane] as number] as number) > start) lane++;
      if (lane < maxLanes) lastInLane[lane] = index;
      else this.overflow = lane;
      this.lanes[index] = lane;
      this.laneCount = Math.max(this.laneCount, lane + 1);
    }
    this.unplaced = [];
  }
}
