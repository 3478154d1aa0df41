import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import { InputError } from "../input-error.ts";
import { findRun } from "../runs/catalogue.ts";
import { RunRecord } from "../runs/run-record.ts";
import { otlpLines } from "../telemetry/otlp-export.ts";

export async function exportRun(workspace: string, name: string, output: string | undefined): Promise<void> {
  const lines = otlpLines(new RunRecord(findRun(workspace, name)));
  if (output === undefined) {
    for (const line of lines) process.stdout.write(line);
    return;
  }
  await pipeline(lines, fs.createWriteStream(output)).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall
      ? new InputError(`${output} cannot be written (${error.message}). Name another file.`)
      : error;
  });
}
