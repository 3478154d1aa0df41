// Each start of a run, with the code that it had. The run's own row has only the latest.
import type { BeginRecord, DiffRecord, FinishRecord } from "../journal/records.ts";
import type { Projection } from "./projection.ts";
import type { StartRow } from "./rows.ts";

export function addStart({ run, tables }: Projection, record: BeginRecord): void {
  const { at, settings, backends, provenance, retryFailed = false } = record;
  run.starts++;
  const row = { at, settings, backends, provenance, retryFailed, ending: null, discarded: 0, diffs: [] };
  tables.put("starts", String(run.starts), row);
}

export function amendStart({ run, tables }: Projection, change: (row: StartRow) => Partial<StartRow>): void {
  const row = tables.get("starts", String(run.starts));
  if (row) tables.put("starts", String(run.starts), { ...row, ...change(row) });
}

export function endStart(projection: Projection, { at, status }: FinishRecord): void {
  amendStart(projection, () => ({ ending: { at, status } }));
}

export function addDiff(projection: Projection, { files, omitted, value }: DiffRecord): void {
  const { run } = projection;
  if (!run.provenance) return;
  const added = Object.keys(files).filter((file) => files[file] !== "committed");
  const provenance = { ...run.provenance, uncommitted: [...(run.provenance.uncommitted ?? []), ...added] };
  run.provenance = provenance;
  amendStart(projection, ({ diffs }) => ({ provenance, diffs: [...diffs, { files, omitted, value }] }));
}
