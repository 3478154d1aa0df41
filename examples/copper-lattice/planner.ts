import { accept, Rejected } from "flowscope";
import type { Fit } from "./curve.ts";
import type { Settings } from "./settings.ts";

/** The share of the interval that a cycle bets on. A wrong bet costs a cycle, and never the answer. */
const ZOOM = 1 / 8;

function spread(from: number, to: number, count: number): number[] {
  return Array.from({ length: count }, (_, i) => Number((from + ((to - from) * i) / (count - 1)).toFixed(8)));
}

/** Stands where a model would: it trusts the fit, and knows nothing of the rules. */
function propose(fit: Fit | null, { lower, upper, points }: Settings): number[] {
  if (!fit) return spread(lower, upper, points);
  const reach = ((fit.to - fit.from) * ZOOM) / 2;
  return spread(fit.a - reach, fit.a + reach, points);
}

/** The lattice constants to measure next. */
export async function plan(fit: Fit | null, measured: number[], settings: Settings): Promise<number[]> {
  const { from, to } = fit ?? { from: settings.lower, to: settings.upper };
  const { value } = await accept("planner", () => propose(fit, settings), {
    checks: {
      within_interval(points) {
        const stray = points.find((a) => !(a >= from && a <= to));
        if (stray !== undefined) throw new Rejected(`${stray} Å is outside ${from} to ${to} Å.`);
      },
      not_measured(points) {
        const known = points.find((a) => measured.includes(a));
        if (known !== undefined) throw new Rejected(`${known} Å has been measured already.`);
      },
    },
    fallback: () => spread(from, to, settings.points + 2).filter((a) => !measured.includes(a)),
  });
  return value;
}
