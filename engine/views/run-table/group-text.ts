// The words and figures of a grouping, which the window and the command line share.
import { groupBy } from "../../system/group-by.ts";
import type { LeftOut } from "./counted-runs.ts";
import type { Difference } from "./difference.ts";
import { namesText } from "../panes/filter-text.ts";
import type { Estimate } from "./statistics.ts";

export interface EstimateText {
  mean: string;
  interval: string;
}

const MAX_DIGITS = 13;

/** One notation for all of them, with two digits of the narrowest interval. */
export function estimateWriter(estimates: Estimate[]): (estimate: Estimate) => EstimateText {
  const sizes = estimates.flatMap(({ mean, low, high }) =>
    [mean, low, high].map((one) => Math.abs(one ?? 0)),
  );
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0) || 1;
  const means = estimates.flatMap(({ mean }) => mean ?? []).sort((a, b) => a - b);
  const widths = estimates.map(({ mean, high }) => (high ?? 0) - (high === null ? 0 : (mean ?? 0)));
  const gaps = means.slice(1).map((mean, index) => mean - (means[index] ?? 0));
  const real = (all: number[]): number[] => all.filter((size) => size > largest * 10 ** -MAX_DIGITS);
  const scales = real(widths).length > 0 ? real(widths) : [...real(gaps), largest / 1e4];
  const top = Math.floor(Math.log10(largest));
  const finest = Math.floor(Math.log10(scales.reduce((a, b) => Math.min(a, b)))) - 1;
  const last = Math.max(Math.min(finest, top - 2), top - MAX_DIGITS);
  const write = (value: number): string =>
    top < -4 || top >= 7 ? value.toExponential(top - last) : value.toFixed(Math.max(0, -last));
  return ({ mean, low, high }) => ({
    mean: mean === null ? "–" : write(mean),
    interval: low === null || high === null ? "–" : `${write(low)} to ${write(high)}`,
  });
}

export function methodText({ pairs, low }: Difference): string {
  if (low === null) return "too few runs";
  return pairs > 0 ? `paired by ${pairs} seeds` : "Welch";
}

export function unpairedText(differences: Difference[]): string[] {
  const ids = [...new Set(differences.flatMap(({ unpaired }) => unpaired))];
  if (ids.length === 0) return [];
  return [`A paired difference leaves out the runs whose seed the other group lacks: ${namesText(ids)}.`];
}

export function byReason(leftOut: LeftOut[]): { reason: string; ids: string[] }[] {
  return [...groupBy(leftOut, ({ reason }) => reason)].map(([reason, all]) => ({
    reason,
    ids: all.map(({ id }) => id),
  }));
}
