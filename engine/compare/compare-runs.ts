import { isLive } from "../journal/rows.ts";
import type { Stored } from "../journal/value-store.ts";
import type { RunData } from "../runs/run-record.ts";
import { readable } from "../runs/work-values.ts";
import { diff, type ValueDifference } from "../values/diff.ts";
import { formatPath } from "../values/path.ts";
import type { Area, Comparison, Difference } from "./comparison.ts";
import { ignoring } from "./ignore.ts";
import { compareWork } from "./work-differences.ts";

const MOST_PER_AREA = 200;

/** Works on live runs too: what one has not reached yet is no difference. */
export function compareRuns(left: RunData, right: RunData): Comparison {
  const ignored = ignoring([...left.run.ignore, ...right.run.ignore]);
  const live = isLive(left.run.status) || isLive(right.run.status);
  const work = compareWork(left, right, ignored);
  const between = (a: Stored, b: Stored): Iterable<ValueDifference> =>
    diff(readable(left, a), readable(right, b));

  const areas = new Map<Area, Difference[]>();
  let truncated = false;
  const add = (difference: Difference): void => {
    const list = areas.get(difference.area) ?? [];
    if (list.length === MOST_PER_AREA) truncated = true;
    else areas.set(difference.area, [...list, difference]);
  };
  const addValue = (area: Area, root: string, { path, ...sides }: ValueDifference): void =>
    add({ area, where: formatPath(root, path), ...sides });

  work.differences.forEach(add);
  for (const found of between(left.run.settings, right.run.settings)) addValue("settings", "", found);
  if (!live) {
    const [a, b] = [ending(left), ending(right)];
    if (a !== b) add({ area: "result", where: "status", left: a, right: b });
    else {
      for (const found of between(left.run.result, right.run.result)) {
        addValue(ignored(found.path) ? "ignored" : "result", "result", found);
      }
    }
    spanNotes(left, right).forEach(add);
    add({ area: "duration", where: "run", left: duration(left), right: duration(right) });
  }
  metricNotes(left, right).forEach(add);
  for (const { step, after } of left.tables.all("steps")) {
    const other = right.tables.get("steps", String(step))?.after;
    if (after === undefined || other === undefined) continue;
    const [found] = between(after, other);
    if (found) addValue("state", `after step ${step}: state`, found);
  }

  const inAreas = (...names: Area[]): Difference[] => names.flatMap((name) => areas.get(name) ?? []);
  const differences = inAreas("work", "result");
  const unrelated = work.paired === 0 && left.run.campaign !== right.run.campaign;
  const agreement = live ? "same so far" : "same";
  return {
    verdict: differences.length === 0 ? agreement : unrelated ? "unrelated" : "different",
    differences,
    notes: inAreas("settings", "metrics", "state", "spans", "duration", "ignored"),
    truncated,
    agreeing: work.agreeing,
  };
}

function ending({ run }: RunData): string {
  return run.error ? `${run.status} (${run.error.name}: ${run.error.message})` : run.status;
}

function duration({ run }: RunData): string {
  return `${(((run.finished ?? run.updated) - run.started) / 1000).toFixed(2)} s`;
}

function metricNotes(left: RunData, right: RunData): Difference[] {
  const theirs = new Map(right.tables.all("metrics").map((row) => [`${row.step} ${row.name}`, row.value]));
  return left.tables.all("metrics").flatMap(({ name, step, value }) => {
    const other = theirs.get(`${step} ${name}`);
    if (other === undefined || other === value) return [];
    return [{ area: "metrics", where: `${name} at ${step}`, left: String(value), right: String(other) }];
  });
}

function spanNotes(left: RunData, right: RunData): Difference[] {
  const counts = new Map<string, [number, number]>();
  for (const side of [0, 1] as const) {
    for (const { name } of (side === 0 ? left : right).tables.all("spans")) {
      const count = counts.get(name) ?? [0, 0];
      count[side]++;
      counts.set(name, count);
    }
  }
  return [...counts]
    .filter(([, [a, b]]) => a !== b)
    .map(([name, [a, b]]) => ({ area: "spans", where: name, left: String(a), right: String(b) }));
}
