import type { MetricSeries } from "../panes/answers.ts";
import { differenceOf, type Difference } from "./difference.ts";
import { byReason, estimateWriter, methodText, unpairedText, type EstimateText } from "./group-text.ts";
import type { Group, Grouping } from "./groups.ts";
import { meanCurve, type MeanCurve } from "./mean-curve.ts";
import type { Estimate } from "./statistics.ts";

export type Direction = "lower" | "higher";

export interface GroupEntry extends Estimate {
  label: string;
  /** The runs that count, with their final values. */
  finals: [id: string, value: number][];
  text: EstimateText;
  /** This group less the reference. Null for the reference itself. */
  difference: (Difference & { text: EstimateText; method: string }) | null;
  curve: MeanCurve["points"];
}

export interface GroupsView {
  by: string[];
  metric: string;
  groups: GroupEntry[];
  /** The label of the group that the others are held against. */
  reference: string | null;
  /** What the differences show, a sentence for each. */
  findings: string[];
  leftOut: ReturnType<typeof byReason>;
  cautions: string[];
}

export interface Comparing {
  /** Flowscope cannot know this, and calls no group better without it. */
  better: Direction | null;
  /** A label. By default it is the group with the best mean, or with no direction the first. */
  reference: string | null;
}

/** The table has the rest. */
const MAX_FINDINGS = 2;

export function groupsView(
  { by, metric, groups, leftOut, cautions }: Grouping,
  { better, reference: chosen }: Comparing,
  curveOf: (id: string) => MetricSeries["points"],
  maxPoints: number,
): GroupsView {
  const sign = { lower: 1, higher: -1, none: 0 }[better ?? "none"];
  const ranked = groups
    .filter(({ mean }) => mean !== null)
    .sort((a, b) => sign * ((a.mean ?? 0) - (b.mean ?? 0)));
  const reference = ranked.find(({ label }) => label === chosen) ?? ranked[0];
  const others = ranked.filter((group) => group !== reference);
  const differences = new Map(
    others.map((group) => [group, differenceOf(group.runs, reference?.runs ?? [], metric, by)]),
  );
  const [writeMean, writeDifference] = [estimateWriter(groups), estimateWriter([...differences.values()])];
  const curves = groups.map(({ runs }) =>
    meanCurve(
      runs.map(({ id }) => curveOf(id)),
      maxPoints,
    ),
  );
  const entry = (group: Group, index: number): GroupEntry => {
    const { label, mean, low, high, runs } = group;
    const found = differences.get(group);
    return {
      label,
      mean,
      low,
      high,
      finals: runs.map(({ id, metrics }) => [id, Number(metrics[metric])]),
      text: writeMean(group),
      difference: found ? { ...found, text: writeDifference(found), method: methodText(found) } : null,
      curve: curves[index]?.points ?? [],
    };
  };
  const against = reference?.label ?? "";
  return {
    by,
    metric,
    groups: groups.map(entry),
    reference: reference?.label ?? null,
    findings: [...differences]
      .slice(0, MAX_FINDINGS)
      .map(([{ label }, found]) => finding(label, against, found, better, writeDifference)),
    leftOut: byReason(leftOut),
    cautions: [
      ...cautions,
      ...unpairedText([...differences.values()]),
      ...(curves.some(({ interpolated }) => interpolated)
        ? ["Runs recorded different steps, so the mean curves interpolate linearly."]
        : []),
      ...(curves.some(({ cut }) => cut)
        ? ["A mean curve covers only the steps that all its runs span."]
        : []),
    ],
  };
}

/** The better group comes first, or else the one with the lower mean, so that the amount is positive. */
function finding(
  group: string,
  reference: string,
  found: Difference,
  better: Direction | null,
  write: (estimate: Estimate) => EstimateText,
): string {
  const { mean, low, high, side } = found;
  if (mean === null || low === null || high === null)
    return `${group} and ${reference} need two runs each to be compared.`;
  const [ahead, behind] = mean > 0 === (better === "higher") ? [group, reference] : [reference, group];
  const size = write(mean < 0 ? { mean: -mean, low: -high, high: -low } : found);
  const amount = `by ${size.mean} (95% interval ${size.interval}, ${methodText(found)})`;
  if (side !== null) return `${ahead} is ${better ? "better" : "lower"} than ${behind} ${amount}.`;
  return `${ahead} and ${behind} cannot be told apart: ${ahead} is ${better ?? "lower"} ${amount}.`;
}
