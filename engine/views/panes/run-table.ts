import type { MetricRow } from "../../store/projection/rows.ts";
import type { MetricSeries } from "./answers.ts";

export function allPoints(rows: MetricRow[]): MetricSeries["points"] {
  return rows.toSorted((a, b) => a.step - b.step).map(({ step, value }) => [step, value]);
}
