import { groupBy } from "../../system/group-by.ts";
import { uidOf } from "../../flow/uid.ts";
import { currentMetrics, type MetricRow, type RunData } from "../../store/projection/rows.ts";
import type { MetricSeries } from "./answers.ts";

/** About one for each pixel of a wide plot. */
const BUCKETS = 400;

export function metricsOf({ tables }: RunData): MetricSeries[] {
  const began = (cycle: number): number =>
    tables.get("work", uidOf("cycle", cycle + 1))?.submitted ?? Infinity;
  return metricSeries(currentMetrics(tables), ({ step, at }) => began(step) <= at && at <= began(step + 1));
}

/** `followsCycle` says whether a point that was recorded outside any cycle came right after that of its step. */
export function metricSeries(
  rows: MetricRow[],
  followsCycle: (row: MetricRow) => boolean = () => false,
): MetricSeries[] {
  return [...groupBy(rows, ({ name }) => name)].map(([name, points]) => ({
    name,
    byCycle: points.every((row) => (row.cycle === null ? followsCycle(row) : row.step === row.cycle)),
    points: thin(points.sort((a, b) => a.step - b.step)).map(({ step, value }) => [step, value]),
  }));
}

/** Keeps both ends, and each bucket's extremes and first gap, so that no spike or NaN drops out of sight. */
function thin(rows: MetricRow[]): MetricRow[] {
  if (rows.length <= 2 * BUCKETS) return rows;
  const kept = new Set([rows[0], rows.at(-1)]);
  const size = Math.ceil(rows.length / BUCKETS);
  for (let from = 0; from < rows.length; from += size) {
    const bucket = rows.slice(from, from + size);
    const finite = bucket.filter(({ value }) => typeof value === "number");
    finite.sort((a, b) => Number(a.value) - Number(b.value));
    kept.add(finite[0]).add(finite.at(-1));
    kept.add(bucket.find(({ value }) => typeof value === "string"));
  }
  return rows.filter((row) => kept.has(row));
}

export function allPoints(rows: MetricRow[]): MetricSeries["points"] {
  return rows.toSorted((a, b) => a.step - b.step).map(({ step, value }) => [step, value]);
}
