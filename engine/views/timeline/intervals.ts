import type { HaltRow } from "../../store/projection/rows.ts";

export type Interval = [start: number, end: number];

/** When the run was paused or had no process. The last may be open, and end at Infinity. */
export function halts(rows: HaltRow[]): Interval[] {
  const found: Interval[] = [];
  for (const { at, halted } of rows.toSorted((a, b) => a.at - b.at)) {
    const open = found.at(-1)?.[1] === Infinity ? found.at(-1) : undefined;
    if (halted && !open) found.push([at, Infinity]);
    else if (!halted && open) open[1] = at;
  }
  return found;
}

/** The same time, in order and with no overlap. */
export function union(intervals: Interval[]): Interval[] {
  const merged: Interval[] = [];
  for (const [start, end] of intervals.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** The first position at which `reached` holds, given that it holds from there on. */
export function firstWhere(length: number, reached: (position: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Cuts a stretch of time where the intervals of a union begin and end, and gives the latest piece first. */
export function cut(
  [from, to]: Interval,
  by: Interval[],
  take: (piece: Interval, inside: boolean) => void,
): void {
  let cursor = to;
  for (let at = firstWhere(by.length, (i) => (by[i] as Interval)[0] >= to) - 1; at >= 0; at--) {
    const [start, end] = by[at] as Interval;
    if (end <= from) break;
    if (end < cursor) take([end, cursor], false);
    take([Math.max(start, from), Math.min(end, cursor)], true);
    cursor = Math.max(start, from);
  }
  if (from < cursor) take([from, cursor], false);
}
