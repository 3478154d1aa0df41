import { DiskFiles } from "../store/journal/disk-files.ts";
import { ValueReader } from "../store/journal/value-reader.ts";
import { findRun } from "../store/runs/catalogue.ts";
import { maskFor } from "../store/runs/known-keys.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { runDir, runIds } from "../store/runs/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { whyOf, type Reason } from "../views/why/why.ts";
import { outputMask, print, printJson } from "./terminal.ts";

export function why(workspace: string, run: string, uid: string, json = false): void {
  const data = new RunRecord(findRun(workspace, run));
  maskFor(workspace, [data.dir], outputMask);
  const { id } = data.run;
  const row = data.tables.get("work", uid);
  if (!row) throw new InputError(`Run ${id} has no ${uid}. flowscope show ${id} lists its uids.`);
  if (row.kind !== "task")
    throw new InputError(`${uid} is no task, and only a task is taken from the cache. Name a task.`);
  const present = new Set(runIds(workspace));
  const answer = whyOf(row, {
    data,
    namesakes: data.tables.all("work").filter(({ kind, name }) => kind === "task" && name === row.name),
    workspace: new DiskFiles(workspace),
    valuesOf: (other) =>
      present.has(other) ? new ValueReader(new DiskFiles(runDir(workspace, other))) : undefined,
  });
  if (json) return printJson({ run: id, uid, ...answer });
  const lines = (title: string, { text, differences }: Reason): string =>
    [`${title}: ${text}`, ...differences.map((difference) => `  - ${difference}`)].join("\n");
  const outcome = answer.ran ? "ran" : row.state === "pending" ? "has not run yet" : "did not run";
  print(
    `${row.name} (${uid}) of run ${id} ${outcome}.\n${lines("The record", answer.record)}\n${lines("The cache", answer.cache)}`,
  );
}
