import type { MetricSeries } from "../../engine/host/protocol.ts";

export interface Scales {
  x: [number, number];
  y: [number, number];
  log: boolean;
}

/** Positive values that span this ratio would lie flat on a linear axis. */
const LOG_RATIO = 100;
/** Room for the first points, so that they do not move as the next ones come. */
const FEWEST_STEPS = 4;

/** One pair of axes for all the series, so that the two columns' plots can be compared by eye. */
export function sharedScales(series: MetricSeries[]): Scales {
  const points = series.flatMap(({ points }) => points);
  const steps = points.map(([step]) => step);
  const values = points.map(([, value]) => Number(value)).filter(Number.isFinite);
  const [first, last] = [Math.min(...steps), Math.max(...steps)];
  const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const margin = low === high ? Math.abs(low) / 2 || 1 : 0;
  return {
    x: [first, Math.max(last, first + FEWEST_STEPS)],
    y: [low - margin, high + margin],
    log: low > 0 && high / low >= LOG_RATIO,
  };
}

/** Powers of ten that cover the range, thinned to about `most`. */
export function decades([low, high]: [number, number], most: number): number[] {
  const [from, to] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const stride = Math.ceil((to - from) / most);
  return Array.from({ length: Math.ceil((to - from) / stride) + 1 }, (_, n) =>
    Number(`1e${from + n * stride}`),
  );
}
