import jStat from "jstat";

/** A mean with its 95% t interval. One value has no interval, and none has no mean. */
export interface Estimate {
  mean: number | null;
  low: number | null;
  high: number | null;
}

/** A curve asks for the same one at each of its steps. */
let latest = { freedom: NaN, quantile: NaN };

export function meanOf(values: number[]): Estimate {
  if (values.length < 2) return { mean: values[0] ?? null, low: null, high: null };
  return around(jStat.mean(values), squaredError(values), values.length - 1);
}

/** The mean of `a` less that of `b`, whose variances may differ. */
export function welchDifference(a: number[], b: number[]): Estimate {
  if (a.length === 0 || b.length === 0) return meanOf([]);
  const mean = jStat.mean(a) - jStat.mean(b);
  if (a.length < 2 || b.length < 2) return meanOf([mean]);
  const [ofA, ofB] = [squaredError(a), squaredError(b)];
  // By shares, since the squares of tiny variances would be zero.
  const share = ofA / (ofA + ofB);
  return around(mean, ofA + ofB, 1 / (share ** 2 / (a.length - 1) + (1 - share) ** 2 / (b.length - 1)));
}

function squaredError(values: number[]): number {
  return jStat.variance(values, true) / values.length;
}

function around(mean: number, squared: number, freedom: number): Estimate {
  if (squared === 0) return { mean, low: mean, high: mean };
  if (latest.freedom !== freedom) latest = { freedom, quantile: jStat.studentt.inv(0.975, freedom) };
  const half = latest.quantile * Math.sqrt(squared);
  return Number.isFinite(half) ? { mean, low: mean - half, high: mean + half } : meanOf([mean]);
}
