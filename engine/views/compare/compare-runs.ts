// What differs between two runs: settings, work, decisions, states, metrics and results.
//
// Work is paired by what it is, never by uid or time, and what a live run has yet to reach is no difference.
import { currentSteps, isCurrent } from "../../store/projection/current-steps.ts";
import { currentMetrics, isLive, type RunData } from "../../store/projection/rows.ts";
import type { Stored } from "../../store/journal/value-reader.ts";
import { readable } from "../../store/projection/work-values.ts";
import { diff, type Likeness, type ValueDifference } from "../../values/diff.ts";
import { formatPath } from "../../values/path.ts";
import { childrenOf } from "../../values/shape.ts";
import type { Area, Comparison, Difference } from "./comparison.ts";
import { ignoring } from "./ignore.ts";
import { likenessOf } from "./likeness.ts";
import { within, type Tolerance } from "./tolerance.ts";
import { compareWork } from "./work-differences.ts";

const MAX_PER_AREA = 200;

/** Works on live runs too: what one has not reached yet is no difference. */
export function compareRuns(
  left: RunData,
  right: RunData,
  tolerance: Tolerance = {},
  maxPerArea = MAX_PER_AREA,
): Comparison {
  // A trace has no values, and a summary has no work. What one side cannot know is no difference.
  const imported = [left.run.imported, right.run.imported];
  const traced = imported.includes("trace");
  const ignored = ignoring([...left.run.ignore, ...right.run.ignore, ...(traced ? ["**"] : [])]);
  const live = isLive(left.run.status) || isLive(right.run.status);
  const close = (found: Pick<Difference, "left" | "right">): boolean =>
    within(tolerance, found.left, found.right);
  const work = imported.includes("summary")
    ? { differences: [], paired: 0, agreeing: 0 }
    : compareWork(left, right, (found) => close(found) || ignored(found.path));
  const likeness = likenessOf(left.run, right.run);
  const valueDiff = (a: Stored, b: Stored): Generator<ValueDifference> =>
    diff(readable(left, a), readable(right, b), likeness);
  function* between(a: Stored, b: Stored): Generator<ValueDifference> {
    for (const found of valueDiff(a, b)) if (!close(found)) yield found;
  }

  const areas = new Map<Area, Difference[]>();
  let truncated = false;
  const add = (difference: Difference): void => {
    const list = areas.get(difference.area) ?? [];
    if (list.length === maxPerArea) truncated = true;
    else list.push(difference);
    areas.set(difference.area, list);
  };
  const addValue = (area: Area, root: string, { path, ...sides }: ValueDifference): void =>
    add({ area, where: formatPath(root, path), ...sides });

  work.differences.forEach(add);
  // Settings are chosen and not measured, so no tolerance applies to them.
  for (const found of valueDiff(left.run.settings, right.run.settings)) addValue("settings", "", found);
  // Another program wrote a summary, and each keeps things that the other does not.
  const summarized = imported.includes("summary");
  const lenient = summarized && !live && shareAKey(left, right, likeness);
  let unshared = 0;
  if (!live) {
    const [a, b] = [ending(left), ending(right)];
    if (a !== b) add({ area: "result", where: "status", left: a, right: b });
    else {
      for (const found of between(left.run.result, right.run.result)) {
        const area = ignored(found.path) ? "ignored" : lenient && isLoneKey(found) ? "unshared" : "result";
        if (area === "unshared") unshared++;
        addValue(area, "result", found);
      }
    }
    spanNotes(left, right).forEach(add);
    add({ area: "duration", where: "run", left: duration(left), right: duration(right) });
    durationNotes(left, right).forEach(add);
  }
  for (const note of metricNotes(left, right)) if (!close(note)) add(note);
  // By position, since steps that a resume ran anew have later numbers.
  const theirSteps = currentSteps(right.tables);
  for (const [position, { step, after }] of currentSteps(left.tables).entries()) {
    const other = theirSteps[position]?.after;
    if (after === undefined || other === undefined) continue;
    const [found] = between(after, other);
    if (found) addValue("state", `after step ${step}: state`, found);
  }

  const inAreas = (...names: Area[]): Difference[] => names.flatMap((name) => areas.get(name) ?? []);
  const differences = inAreas("work", "result");
  const unrelated = work.paired === 0 && (traced || left.run.campaign !== right.run.campaign);
  const agreement = live ? "same so far" : "same";
  return {
    verdict:
      differences.length === 0 && !(traced && work.paired === 0)
        ? agreement
        : unrelated
          ? "unrelated"
          : "different",
    differences,
    notes: inAreas("settings", "metrics", "state", "spans", "duration", "ignored", "unshared"),
    truncated,
    agreeing: work.agreeing,
    ...(summarized && { unshared }),
  };
}

function shareAKey(left: RunData, right: RunData, likeness: Likeness): boolean {
  const [a, b] = likeness(readable(left, left.run.result), readable(right, right.run.result));
  if (a.kind !== "record" || b.kind !== "record") return false;
  const keys = new Set(childrenOf(a).map(([key]) => key));
  return childrenOf(b).some(([key]) => keys.has(key));
}

/** An item that only one list has is no such key: the lists' lengths differ. */
function isLoneKey({ path, left, right }: ValueDifference): boolean {
  return typeof path.at(-1) === "string" && (left === null || right === null);
}

function ending({ run }: RunData): string {
  return run.error ? `${run.status} (${run.error.name}: ${run.error.message})` : run.status;
}

function duration({ run }: RunData): string {
  return seconds((run.finished ?? run.updated) - run.started);
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(2)} s`;
}

/** The time for which the tasks of each name ran, the largest change first. */
function durationNotes(left: RunData, right: RunData): Difference[] {
  const sums = new Map<string, [number, number]>();
  for (const side of [0, 1] as const) {
    for (const { kind, name, history } of (side === 0 ? left : right).tables.all("work")) {
      if (kind !== "task") continue;
      const sum = sums.get(name) ?? [NaN, NaN];
      sum[side] ||= 0;
      for (const { started, finished } of history) sum[side] += (finished ?? started) - started;
      sums.set(name, sum);
    }
  }
  return [...sums]
    .filter(([, [a, b]]) => !Number.isNaN(a + b) && seconds(a) !== seconds(b))
    .sort(([, [a, b]], [, [c, d]]) => Math.abs(c - d) - Math.abs(a - b))
    .map(([name, [a, b]]) => ({
      area: "duration",
      where: `all attempts of ${name}`,
      left: seconds(a),
      right: seconds(b),
    }));
}

/** A point that one run lacks is a difference only once that run has ended. */
function metricNotes(left: RunData, right: RunData): Difference[] {
  const pointsOf = ({ tables }: RunData): Map<string, string> =>
    new Map(currentMetrics(tables).map(({ name, step, value }) => [`${name} at ${step}`, String(value)]));
  const [ours, theirs] = [pointsOf(left), pointsOf(right)];
  return [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((where): Difference[] => {
    const [a = null, b = null] = [ours.get(where), theirs.get(where)];
    const toCome = (a === null && isLive(left.run.status)) || (b === null && isLive(right.run.status));
    return a === b || toCome ? [] : [{ area: "metrics", where, left: a, right: b }];
  });
}

function spanNotes(left: RunData, right: RunData): Difference[] {
  const counts = new Map<string, [number, number]>();
  for (const side of [0, 1] as const) {
    const { tables } = side === 0 ? left : right;
    for (const { name, owner, place } of tables.all("spans")) {
      if (!isCurrent(tables, owner, place?.step)) continue;
      const count = counts.get(name) ?? [0, 0];
      count[side]++;
      counts.set(name, count);
    }
  }
  return [...counts]
    .filter(([, [a, b]]) => a !== b)
    .map(([name, [a, b]]) => ({ area: "spans", where: name, left: String(a), right: String(b) }));
}
