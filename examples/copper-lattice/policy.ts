import type { Fit } from "./curve.ts";
import type { Settings } from "./settings.ts";

/** How far the minimum can be from the estimate, in Å. */
export function uncertainty({ a, from, to }: Fit): number {
  return Math.max(a - from, to - a);
}

/** Whether to stop. It throws where stopping would pass off a guess as the answer. */
export function settled(fit: Fit, cycles: number, { lower, upper, tolerance, maxCycles }: Settings): boolean {
  const narrow = uncertainty(fit) <= tolerance;
  if (narrow && !fit.enclosed)
    throw new Error(`The energy has no minimum between ${lower} and ${upper} Å. Widen --lower and --upper.`);
  if (!narrow && cycles >= maxCycles) {
    throw new Error(
      `After ${cycles} cycles the minimum is only known to lie between ${fit.from} and ${fit.to} Å. Resume with a higher --max-cycles.`,
    );
  }
  return narrow;
}
