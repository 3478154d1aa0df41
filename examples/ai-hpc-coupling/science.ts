export interface Observation {
  x: number;
  value: number;
}

export interface Bounds {
  lower: number;
  upper: number;
}

export const SHRINK = 0.55;

/** What a simulation would spend hours on. */
export function objective(x: number): number {
  return (x - 2.75) ** 2 + 0.002 * (1 + Math.sin(7 * x));
}

export function round6(x: number): number {
  // Adding zero turns -0 into 0.
  return Number(x.toFixed(6)) + 0;
}

export function boundsAround(center: number, radius: number): Bounds {
  return { lower: center - radius, upper: center + radius };
}

/** One point is the middle. */
export function evenlySpaced({ lower, upper }: Bounds, count: number): number[] {
  if (count === 1) return [round6((lower + upper) / 2)];
  return Array.from({ length: count }, (_, i) => round6(lower + ((upper - lower) * i) / (count - 1)));
}

/** Rounds a candidate. One that only rounding puts outside the bounds is moved onto the bound. */
export function snap(x: number, { lower, upper }: Bounds): number {
  const rounded = round6(x);
  const slack = 0.5e-6 + 1e-12;
  if (rounded < lower && rounded >= lower - slack) return lower;
  if (rounded > upper && rounded <= upper + slack) return upper;
  return rounded;
}
