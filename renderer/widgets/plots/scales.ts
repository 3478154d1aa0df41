import type { MetricSeries } from "../../../engine/host/protocol.ts";
import { formatNumber, USUAL_DIGITS } from "../../kit/format.ts";

export interface Scales {
  x: [number, number];
  y: [number, number];
  log: boolean;
}

/** Positive values that span this ratio would lie flat on a linear axis. */
const MIN_LOG_RATIO = 100;
/** Room for the first points, so that they do not move as the next ones come. */
const MIN_STEPS = 4;

/** Nearer than this to the ends of a double's range, the arithmetic of an axis overflows. */
const MAX_EXPONENT = 300;

/** Any other value is drawn as an infinity is. `Number.MAX_VALUE` mostly stands for one. */
export function isPlottable(value: number): boolean {
  return Math.abs(value) <= 10 ** MAX_EXPONENT;
}

/** One pair of axes for all the series, so that the two columns' plots can be compared by eye. */
export function sharedScales(series: Pick<MetricSeries, "points">[]): Scales {
  const points = series.flatMap(({ points }) => points);
  const steps = points.map(([step]) => step);
  const values = points.map(([, value]) => Number(value)).filter(isPlottable);
  const [first, last] = extent(steps.filter(isPlottable));
  const [low, high] = extent(values);
  // Values that differ by rounding error alone are a constant.
  const least = 10 ** -MAX_EXPONENT;
  const flat = high - low <= Math.max(Math.abs(low) * 1e-14, least);
  const margin = !flat ? 0 : Math.abs(low) > least ? Math.abs(low) / 2 : 1;
  return {
    x: [first, Math.max(last, first + MIN_STEPS)],
    y: [low - margin, high + margin],
    log: !flat && low >= least && high / low >= MIN_LOG_RATIO,
  };
}

/** Powers of ten that cover the range, thinned to about `most`. */
export function decades([low, high]: [number, number], maxCount: number): number[] {
  const [from, to] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const stride = Math.ceil((to - from) / maxCount);
  return Array.from({ length: Math.ceil((to - from) / stride) + 1 }, (_, n) =>
    Number(`1e${Math.min(from + n * stride, MAX_EXPONENT + 1)}`),
  );
}

/** How to write the ticks of an axis so that no two read alike, and the most characters that one takes. */
export function tickLabels([low, high]: [number, number]): {
  digits: number;
  length: number;
  format: (tick: number) => string;
} {
  const needed = Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) + 2;
  const digits = Math.min(17, Math.max(USUAL_DIGITS, needed));
  const length = Math.max(...[low, high].map((end) => formatNumber(end, Math.min(needed, digits)).length));
  return { digits, length, format: (tick) => formatNumber(tick, digits) };
}

/** Not by spreading: the curves of many runs have more points than a call can have arguments. */
function extent(values: number[]): [number, number] {
  if (values.length === 0) return [0, 1];
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}
