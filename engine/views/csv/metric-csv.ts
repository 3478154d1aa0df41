import { currentMetrics, type MetricRow, type RunData } from "../../store/projection/rows.ts";
import { csvLines, type ExactCell } from "./csv-text.ts";
import { msSince } from "./work-csv.ts";

/** One line for each point, a curve at a time and in the order of its steps. */
export function metricCsvLines({ run, tables }: RunData): Iterable<string> {
  const points = currentMetrics(tables);
  const curves = new Map([...new Set(points.map(({ name }) => name))].map((name, index) => [name, index]));
  const curveOf = ({ name }: MetricRow): number => curves.get(name) ?? 0;
  const line = ({ name, step, value, cycle, owner, at }: MetricRow): ExactCell[] => [
    name,
    step,
    typeof value === "string" ? { numeral: value } : value,
    cycle,
    owner ?? null,
    msSince(run, at),
  ];
  points.sort((a, b) => curveOf(a) - curveOf(b) || a.step - b.step);
  return csvLines([["name", "step", "value", "cycle", "owner", "recorded_ms"], ...points.map(line)]);
}
