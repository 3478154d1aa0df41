import { evenlySpaced, snap, type Bounds } from "./science.ts";

/** Gives what is wrong with a batch, or nothing. */
export type BatchCheck = (plan: { candidates: number[] }) => string | undefined;

/** In the order in which they run. */
export function batchChecks(expected: number, { lower, upper }: Bounds): Record<string, BatchCheck> {
  return {
    batch_size: ({ candidates: { length } }) =>
      length === expected ? undefined : `${expected} points are due, not ${length}.`,
    within_bounds: ({ candidates }) => {
      const outside = candidates.filter((x) => !(x >= lower && x <= upper));
      if (outside.length === 0) return undefined;
      return `Outside ${lower.toFixed(6)} to ${upper.toFixed(6)}: ${outside.join(", ")}.`;
    },
    distinct: ({ candidates }) =>
      new Set(candidates).size === candidates.length ? undefined : "A point is there twice.",
  };
}

/** The batch to run when the planner's were rejected. It passes the checks too. */
export function fallbackBatch(offered: number[], expected: number, bounds: Bounds): number[] {
  const checks = Object.values(batchChecks(expected, bounds));
  const batch = [offered.slice(0, expected), evenlySpaced(bounds, expected)]
    .map((points) => points.map((x) => snap(x, bounds)))
    .find((points) => checks.every((check) => check({ candidates: points }) === undefined));
  if (batch) return batch;
  throw new Error(
    `There are no ${expected} distinct points between ${bounds.lower} and ${bounds.upper} at six decimals. Raise the threshold or lower the batch size.`,
  );
}
