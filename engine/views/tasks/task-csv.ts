import type { RunData, WorkRow } from "../../store/projection/rows.ts";
import { exactJson, scalarOf } from "./field-value.ts";
import { workFields } from "./work-fields.ts";
import { csvLines, type ExactCell } from "../csv/csv-text.ts";
import { WORK_COLUMNS, workCells } from "../csv/work-csv.ts";

/** One line for each, with its arguments and result in columns. What has no columns of its own is JSON. */
export function taskCsvLines(data: RunData, rows: WorkRow[]): Iterable<string> {
  // The values are read twice, so that only one task's are in memory at a time.
  const found = new Set<string>();
  for (const row of rows) for (const path of workFields(data, row).keys()) found.add(path);
  const paths = ["args", "result"].flatMap((part) => [...found].filter((path) => path.startsWith(part)));
  function* lines(): Generator<ExactCell[]> {
    yield [...WORK_COLUMNS, "superseded", ...paths];
    for (const row of rows) {
      const fields = workFields(data, row);
      const cells = paths.map((path): ExactCell => {
        const node = fields.get(path) ?? null;
        const scalar = scalarOf(node);
        return scalar === undefined ? exactJson(node) : scalar;
      });
      yield [...workCells(data.run, row), row.superseded, ...cells];
    }
  }
  return csvLines(lines());
}
