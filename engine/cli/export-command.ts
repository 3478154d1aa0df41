import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Tolerance } from "../views/compare/tolerance.ts";
import type { ExportFormat } from "../views/tasks/protocol.ts";
import { exportParts, maskedParts } from "../exchange/export/export-text.ts";
import { InputError } from "../system/input-error.ts";
import { findRun } from "../store/runs/catalogue.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { otlpLines } from "../exchange/otlp/otlp-export.ts";

export interface ExportFlags {
  format: "otlp" | ExportFormat;
  output?: string;
}

/** With two runs it writes their comparison. */
export async function exportRun(
  workspace: string,
  names: string[],
  { format, output }: ExportFlags,
  tolerance: Tolerance,
): Promise<void> {
  const dirs = names.map((name) => findRun(workspace, name));
  if (format === "otlp" && dirs.length > 1)
    throw new InputError("OTLP holds no comparison. Export each run on its own, or choose html or csv.");
  if (format === "html" && output === undefined && process.stdout.isTTY)
    throw new InputError("A page is not for the terminal. Name its file with --output run.html.");
  const lines =
    format === "otlp"
      ? maskedParts(workspace, dirs, otlpLines(new RunRecord(dirs[0] as string)))
      : await exportParts(workspace, dirs, format, tolerance);
  if (output === undefined) {
    // A reader that is slower, such as a pipe, must not leave all the rest in memory.
    for (const line of lines)
      if (!process.stdout.write(line)) await new Promise((resolve) => process.stdout.write("", resolve));
    return;
  }
  await pipeline(lines, fs.createWriteStream(output)).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall
      ? new InputError(`${output} cannot be written (${error.message}). Name another file.`)
      : error;
  });
}
