import { seedOf, settingsKey } from "./counted-runs.ts";
import type { RunFacts } from "./run-facts.ts";
import { meanOf, welchDifference, type Estimate } from "./statistics.ts";

/** Below this share of the values, a difference is rounding error. */
const MIN_RELATIVE_DIFFERENCE = 1e-13;

export interface Difference extends Estimate {
  /** The number of seeds that it is paired by. With none it is Welch's. */
  pairs: number;
  /** The runs that a paired difference leaves out, since the other group lacks their seed. */
  unpaired: string[];
  /** Which side of zero the whole interval is on. */
  side: "lower" | "higher" | null;
}

/** The final values of `a` less those of `b`. They are paired if the seeds of over half of the smaller group match. */
export function differenceOf(a: RunFacts[], b: RunFacts[], metric: string, by: string[]): Difference {
  const final = (run: RunFacts): number => Number(run.metrics[metric]);
  const pairs = pairsOf(a, b, by);
  const paired = pairs.length >= 2 && 2 * pairs.length > Math.min(a.length, b.length);
  const estimate = paired
    ? meanOf(pairs.map(([left, right]) => final(left) - final(right)))
    : welchDifference(a.map(final), b.map(final));
  const used = new Set(pairs.flat());
  const both = [...a, ...b];
  const noise = MIN_RELATIVE_DIFFERENCE * both.reduce((most, run) => Math.max(most, Math.abs(final(run))), 0);
  return {
    ...estimate,
    pairs: paired ? pairs.length : 0,
    unpaired: paired ? both.filter((run) => !used.has(run)).map(({ id }) => id) : [],
    side: (estimate.low ?? 0) > noise ? "higher" : (estimate.high ?? 0) < -noise ? "lower" : null,
  };
}

function pairsOf(a: RunFacts[], b: RunFacts[], by: string[]): [RunFacts, RunFacts][] {
  const [left, right] = [a.filter(seedOf), b.filter(seedOf)];
  // Where a seed comes more than once in a group, the other settings say which runs belong together.
  const keyOf = [left, right].every((runs) => new Set(runs.map(seedOf)).size === runs.length)
    ? seedOf
    : (run: RunFacts) => settingsKey(run, (key) => !by.includes(key));
  const partners = new Map(right.map((run) => [keyOf(run), run]));
  return left.flatMap((run) => {
    const partner = partners.get(keyOf(run));
    return partner ? [[run, partner]] : [];
  });
}
