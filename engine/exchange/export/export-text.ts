import { csvText } from "../../views/csv/csv-text.ts";
import { compareRuns } from "../../views/compare/compare-runs.ts";
import type { Difference } from "../../views/compare/comparison.ts";
import type { Tolerance } from "../../views/compare/tolerance.ts";
import { readRunRow, RunRecord } from "../../store/runs/run-record.ts";
import { htmlExport } from "./html.ts";
import { workCsv } from "../../views/csv/work-csv.ts";

/** One run, or the comparison of two, as the text of a file. */
export async function exportText(
  workspace: string,
  dirs: string[],
  format: "html" | "csv",
  tolerance: Tolerance = {},
): Promise<string> {
  if (format === "html") {
    // A run that cannot be read is refused here, and not in the reader's browser.
    dirs.forEach(readRunRow);
    return htmlExport(workspace, [...new Set(dirs)], tolerance);
  }
  const [left, right] = dirs.map((dir) => new RunRecord(dir)) as [RunRecord, RunRecord?];
  if (!right) return workCsv(left.run, left.tables.all("work"));
  const { differences, notes } = compareRuns(left, right, tolerance, Infinity);
  const cell = (text: string | null): string | number | null =>
    text !== null && String(Number(text)) === text ? Number(text) : text;
  const line = (counts: boolean) => (found: Difference) => [
    found.area,
    counts,
    found.where,
    cell(found.left),
    cell(found.right),
  ];
  return csvText([
    ["area", "counts", "where", left.run.id, right.run.id],
    ...differences.map(line(true)),
    ...notes.map(line(false)),
  ]);
}
