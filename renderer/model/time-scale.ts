/** Milliseconds from the run's start. */
export type Interval = [from: number, to: number];

/** The journal's times are in microseconds. */
const MIN_MS = 0.02;
const LIVE_GROWTH = 1.5;
const UNITS: [name: string, ms: number][] = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
];

/** A live run's picture widens in steps, so that its bars grow and do not slide. */
export function wholeRun(duration: number, live: boolean): Interval {
  if (!live) return [0, Math.max(duration, 1)];
  return [
    0,
    1000 * LIVE_GROWTH ** Math.max(0, Math.ceil(Math.log(duration / 1000) / Math.log(LIVE_GROWTH)) || 0),
  ];
}

/** Moves an interval inside the bounds, and shortens it only if it is longer than they are. */
export function confined([from, to]: Interval, [first, last]: Interval): Interval {
  const length = Math.min(Math.max(to - from, MIN_MS), last - first);
  const start = Math.max(first, Math.min(from, last - length));
  return [start, start + length];
}

/** The time at `anchor`, a share of the width, stays where it is. */
export function zoomed([from, to]: Interval, factor: number, anchor: number): Interval {
  const length = Math.max((to - from) * factor, MIN_MS);
  const start = from + (to - from - length) * anchor;
  return [start, start + length];
}

export function panned([from, to]: Interval, share: number): Interval {
  return [from + (to - from) * share, to + (to - from) * share];
}

/** What to ask the host for: more than is in view, and the same for views that are nearly the same. */
export function surroundings([from, to]: Interval): Interval {
  const step = 2 ** (Math.ceil(Math.log2(to - from) * 2) / 2) / 4;
  const start = (Math.floor(from / step) - 1) * step;
  return [start, start + 7 * step];
}

/** At most `maxCount` round times, labelled in one unit with the digits that tell them apart. */
export function ticks([from, to]: Interval, maxCount: number): [at: number, label: string][] {
  const [unit, size] = unitFor(Math.max(Math.abs(from), Math.abs(to)) / 2);
  const minStep = (to - from) / size / Math.max(1, maxCount);
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= minStep) ?? 10);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const first = Math.ceil(from / size / step);
  return Array.from({ length: Math.floor(to / size / step) - first + 1 }, (_, position) => {
    const value = (first + position) * step;
    return [value * size, `${(value + 0).toFixed(digits)} ${unit}`];
  });
}

/** With the digits that tell its ends apart. */
export function formatInterval([from, to]: Interval): string {
  const [unit, size] = unitFor(Math.max(Math.abs(from), Math.abs(to)));
  const digits = Math.min(9, Math.max(0, 1 - Math.floor(Math.log10((to - from) / size || 1))));
  return `${(from / size).toFixed(digits)} to ${(to / size).toFixed(digits)} ${unit}`;
}

export function parseInterval(text: string | null): Interval | null {
  const [from = NaN, to = NaN] = text?.split("_").map(Number) ?? [];
  return from < to && Number.isFinite(to - from) ? [from, to] : null;
}

/** To the microsecond, for the address. */
export function rounded([from, to]: Interval): Interval {
  return [Math.round(from * 1000) / 1000, Math.round(to * 1000) / 1000];
}

function unitFor(ms: number): [name: string, ms: number] {
  return UNITS.find(([, size]) => ms >= size) ?? ["ms", 1];
}
