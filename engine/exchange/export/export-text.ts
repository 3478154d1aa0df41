import { InputError } from "../../system/input-error.ts";
import { csvText, wholeText } from "../../views/csv/csv-text.ts";
import { metricCsvLines } from "../../views/csv/metric-csv.ts";
import { taskCsvLines } from "../../views/tasks/task-csv.ts";
import type { ExportFormat } from "../../views/tasks/protocol.ts";
import { compareRuns } from "../../views/compare/compare-runs.ts";
import type { Difference } from "../../views/compare/comparison.ts";
import type { Tolerance } from "../../views/compare/tolerance.ts";
import { maskFor } from "../../store/runs/known-keys.ts";
import { readRunRow, RunRecord } from "../../store/runs/run-record.ts";
import { htmlExport } from "./html.ts";
import { methodsText } from "./methods/methods.ts";
import { workCsv } from "../../views/csv/work-csv.ts";

/** One run, or the comparison of two, as the text of a file. */
export async function exportText(
  workspace: string,
  dirs: string[],
  format: ExportFormat,
  tolerance: Tolerance = {},
): Promise<string> {
  const parts = await exportParts(workspace, dirs, format, tolerance);
  return Array.isArray(parts) ? parts.join("") : wholeText(parts);
}

/** The same in parts, of which there may be more than memory holds. */
export async function exportParts(
  workspace: string,
  dirs: string[],
  format: ExportFormat,
  tolerance: Tolerance,
): Promise<Iterable<string>> {
  if (format === "html") {
    // A run that cannot be read is refused here, and not in the reader's browser.
    dirs.forEach(readRunRow);
    return [await htmlExport(workspace, [...new Set(dirs)], tolerance)];
  }
  return maskedParts(workspace, dirs, textParts(workspace, dirs, format, tolerance));
}

/** No part may end inside a value. */
export function* maskedParts(workspace: string, dirs: string[], parts: Iterable<string>): Iterable<string> {
  const mask = maskFor(workspace, dirs);
  for (const part of parts) yield mask.text(part);
}

function textParts(
  workspace: string,
  dirs: string[],
  format: Exclude<ExportFormat, "html">,
  tolerance: Tolerance,
): Iterable<string> {
  if (format !== "csv" && dirs.length > 1)
    throw new InputError(
      `The format ${format} holds one run. Export each on its own, or choose html or csv to compare them.`,
    );
  const [left, right] = dirs.map((dir) => new RunRecord(dir)) as [RunRecord, RunRecord?];
  if (format === "methods") return [methodsText(workspace, left)];
  if (format === "metrics") return metricCsvLines(left);
  const work = left.tables.all("work");
  if (format === "tasks")
    return taskCsvLines(
      left,
      work.filter(({ kind }) => kind === "task"),
    );
  return [right ? comparisonCsv(left, right, tolerance) : workCsv(left.run, work)];
}

function comparisonCsv(left: RunRecord, right: RunRecord, tolerance: Tolerance): string {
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
