import path from "node:path";
import { DiskFiles } from "../../store/journal/disk-files.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import { readRunRow, type RunRecord } from "../../store/runs/run-record.ts";
import { attemptOutputs, presentFiles, runOutputs, valueOutputs, type Output } from "./outputs.ts";
import { RunFiles, type RunFolder } from "./run-files.ts";

export interface OwnedOutput extends Output {
  /** Null for the run's own. */
  work: WorkRow | null;
}

/** All that a run on the disk has left, for readers that have no index. */
export async function allOutputs(record: RunRecord): Promise<{ files: RunFiles; outputs: OwnedOutput[] }> {
  const files = filesOfRecord(record);
  const present = await presentFiles(files);
  const outputs = record.tables.all("work").flatMap((work) =>
    [...valueOutputs(record, work), ...attemptOutputs(work, present)].map((output) => ({
      ...output,
      work,
    })),
  );
  return {
    files,
    outputs: [...runOutputs(record, present).map((output) => ({ ...output, work: null })), ...outputs],
  };
}

export function filesOfRecord({ dir, run, tables, values }: RunRecord): RunFiles {
  return new RunFiles({ run, tables, values, files: new DiskFiles(dir) }, (id) => runBeside(dir, id));
}

function runBeside(dir: string, id: string): RunFolder | undefined {
  const files = new DiskFiles(path.join(path.dirname(dir), path.basename(id)));
  return files.size("journal.jsonl") === undefined ? undefined : { run: readRunRow(files.dir), files };
}
