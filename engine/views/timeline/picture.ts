import type { Item } from "./item.ts";
import type { Look, Track } from "./track.ts";

/** A stretch of time cut into columns of about two pixels. Bars narrower than one are merged. */
export interface Viewport {
  /** What times in the picture are counted from. */
  origin: number;
  from: number;
  to: number;
  columns: number;
  critical: ReadonlySet<Item>;
}

export interface TimelineBar {
  lane: number;
  start: number;
  /** Null while it goes on. */
  end: number | null;
  look: Look;
  /** Of its item; for merged bars, of the one that failed or else the longest. */
  id: string;
  name: string;
  critical?: true;
  /** Set where several bars are drawn as one: how much of the time they fill, from 0 to 1. */
  density?: number;
}

const DENSITY_LEVELS = 4;

interface Bins {
  /** By column: the time filled, the number of bars, and the bar that stands for them. */
  filled: Float64Array;
  count: Uint32Array;
  shown: Int32Array;
  /** For overlapping bars: plus one where each starts, and minus one after it ends. */
  steps: Int32Array;
}

/** The bars of some lanes. Their number is bounded by the columns, however many there are in the track. */
export function barsIn(track: Track, viewport: Viewport, firstLane: number, lastLane: number): TimelineBar[] {
  const { starts, ends, looks, lanes, items, overflow } = track;
  const { from, to, columns, origin } = viewport;
  const width = (to - from) / columns;
  const bars: TimelineBar[] = [];
  const binsByLane: Bins[] = [];
  const length = (index: number): number => (ends[index] as number) - (starts[index] as number);
  const whole = (index: number): TimelineBar => {
    const bar = barAt(track, index, origin);
    return viewport.critical.has(items[index] as Item) ? { ...bar, critical: true } : bar;
  };

  for (let index = 0; index < starts.length; index++) {
    const start = starts[index] as number;
    const end = ends[index] as number;
    if (end < from || start >= to) continue;
    const lane = lanes[index] as number;
    if (lane < firstLane || lane > lastLane) continue;
    if (end - start >= width && lane !== overflow) {
      bars.push(whole(index));
      continue;
    }
    const bins = binsByLane[lane] ?? newBins(columns);
    binsByLane[lane] = bins;
    const { filled, count, shown, steps } = bins;
    const column = Math.max(0, Math.floor((start - from) / width));
    if (end - start >= width) {
      (steps[column] as number)++;
      (steps[Math.min(columns, Math.ceil((end - from) / width))] as number)--;
    }
    const other = shown[column] as number;
    const failed = looks[index] === "failed";
    if (other < 0 || failed || (looks[other] !== "failed" && end - start > length(other)))
      shown[column] = index;
    (filled[column] as number) += Math.min(width, end - start);
    (count[column] as number)++;
  }

  binsByLane.forEach(({ filled, count, shown, steps }) => {
    let merged: TimelineBar | undefined;
    let [overlapping, index] = [0, -1];
    for (let column = 0; column < columns; column++) {
      overlapping += steps[column] as number;
      if (count[column] !== 0) index = shown[column] as number;
      const crowded = overlapping > 0 || (count[column] as number) > 1;
      if (!crowded) {
        merged = undefined;
        if (count[column] === 1) bars.push(whole(index));
        continue;
      }
      const share = overlapping > 0 ? 1 : Math.min(1, (filled[column] as number) / width);
      const density = Math.max(1, Math.round(share * DENSITY_LEVELS)) / DENSITY_LEVELS;
      const start = from + column * width - origin;
      const { name } = items[index] as Item;
      if (merged?.density !== density || merged.look !== looks[index] || merged.name !== name) {
        merged = { ...whole(index), start, density };
        bars.push(merged);
      }
      merged.end = start + width;
    }
  });
  return bars;
}

export function barsOf(track: Track, item: Item, origin: number): TimelineBar[] {
  const bars: TimelineBar[] = [];
  for (let index = track.items.indexOf(item); index >= 0; index = track.items.indexOf(item, index + 1))
    if (track.starts[index] !== -Infinity) bars.push(barAt(track, index, origin));
  return bars;
}

function barAt({ starts, ends, looks, lanes, items }: Track, index: number, origin: number): TimelineBar {
  const { id, name } = items[index] as Item;
  const end = ends[index] as number;
  return {
    lane: lanes[index] as number,
    start: round((starts[index] as number) - origin),
    end: end === Infinity ? null : round(end - origin),
    look: looks[index] as Look,
    id,
    name,
  };
}

/** The mean weight of the track's bars in each column: slots in use, or tasks in the queue. */
export function loadIn(
  { starts, ends, weights }: Track,
  { from, to, columns }: Viewport,
  now: number,
): number[] {
  const scale = columns / (to - from);
  const limit = Math.min(columns, (now - from) * scale);
  const partial = new Float64Array(columns + 1);
  const steps = new Float64Array(columns + 1);
  for (let index = 0; index < starts.length; index++) {
    const start = Math.max(0, ((starts[index] as number) - from) * scale);
    const end = Math.min(limit, ((ends[index] as number) - from) * scale);
    if (end <= start) continue;
    const weight = weights[index] as number;
    const first = Math.floor(start);
    const last = Math.floor(end);
    (steps[first] as number) += weight;
    (partial[first] as number) -= weight * (start - first);
    (steps[last] as number) -= weight;
    (partial[last] as number) += weight * (end - last);
  }
  let level = 0;
  return Array.from({ length: columns }, (_, column) => {
    level += steps[column] as number;
    return Math.max(0, round(level + (partial[column] as number)));
  });
}

function newBins(columns: number): Bins {
  return {
    filled: new Float64Array(columns),
    count: new Uint32Array(columns),
    shown: new Int32Array(columns).fill(-1),
    steps: new Int32Array(columns + 1),
  };
}

function round(value: number): number {
  return Math.round(value * 1000) / 1000;
}
