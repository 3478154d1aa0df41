import { uidOf } from "../../flow/uid.ts";
import type { BeginRecord, Provenance, ProvenanceRecord } from "../journal/records.ts";
import type { ChangeRecord, DiscardRecord, ReplayRecord } from "../journal/replay-records.ts";
import type { RunRow, Tables, WorkRow } from "./rows.ts";
import type { Stored } from "../journal/value-reader.ts";
import { placed, type Projection } from "./projection.ts";
import { amendStart } from "./starts.ts";

/** The run's row is sent whole to the window each time that it changes. */
const MAX_CHANGES = 50;

/** Called while the row is still as the start before left it. */
export function beginReplay({ run, tables }: Projection, { provenance }: BeginRecord): void {
  const { status, finished, settings, result } = run;
  if (status === "done" && finished !== null)
    run.earlierResults = [...run.earlierResults, { finished, settings, result }];
  const runtimes = new Set([...run.otherRuntimes, run.provenance?.versions.node]);
  run.otherRuntimes = [...runtimes].flatMap((one) => (one && one !== provenance?.versions.node ? one : []));
  run.changedSources = changedSources(run.provenance, provenance);
  run.changes = [];
  run.changeCount = 0;
  run.shortened = false;
  supersedeMetrics(tables, new Set());
}

export function addProvenance(
  run: RunRow,
  { sources, python, interpreter, changed = [] }: ProvenanceRecord,
): void {
  const { provenance } = run;
  if (!provenance) return;
  const others = provenance.interpreters?.filter(({ path }) => path !== interpreter?.path) ?? [];
  const interpreters = interpreter ? [...others, interpreter] : others;
  run.provenance = { ...provenance, sources: { ...provenance.sources, ...sources }, python, interpreters };
  run.changedSources = [...new Set([...run.changedSources, ...changed])];
}

export function replaceResult(run: RunRow, result: Stored): void {
  run.result = result;
  run.earlierResults = run.earlierResults.filter(
    (earlier) => JSON.stringify(earlier.result) !== JSON.stringify(result),
  );
}

export function projectReplay(projection: Projection, record: ReplayRecord): void {
  const { run, tables } = projection;
  const update = (uid: string, fields: Partial<WorkRow>): void => {
    const row = tables.get("work", uid);
    if (row) tables.put("work", uid, { ...row, ...fields });
  };
  switch (record.t) {
    case "change":
      return addChange(run, record);
    case "settings":
      run.settings = record.settings;
      return;
    case "moved": {
      const { uid, owner, place } = record;
      // The run owns an agent, whoever launched it.
      if (uid.startsWith("service.")) return;
      return update(uid, { owner, superseded: false, reused: true, ...(place && placed(place)) });
    }
    case "discard":
      for (const uid of record.uids) update(uid, { reused: false, superseded: true });
      amendStart(projection, ({ discarded }) => ({ discarded: discarded + record.uids.length }));
      return discardSteps(tables, record);
    case "unclaimed":
      run.shortened ||= record.shorter === true;
      for (const uid of record.uids) update(uid, { reused: false, superseded: true });
      if (record.final) supersedeMetrics(tables, new Set(record.uids));
  }
}

function discardSteps(tables: Tables, { uids, steps }: DiscardRecord): void {
  const cycles = new Set(uids.filter((uid) => uid.startsWith("cycle.")));
  for (const row of cycles.size > 0 ? tables.all("steps") : []) {
    const uid = uidOf("cycle", row.cycle + 1);
    if (cycles.has(uid) && row.step >= (steps[uid] ?? 0))
      tables.put("steps", String(row.step), { ...row, discarded: true });
  }
}

function supersedeMetrics(tables: Tables, owners: Set<string | undefined>): void {
  for (const row of tables.all("metrics")) {
    const superseded = owners.has(row.owner);
    if (superseded !== (row.superseded ?? false))
      tables.put("metrics", `${row.step} ${row.name}`, { ...row, superseded });
  }
}

function addChange(run: RunRow, { t: _type, at: _at, apart: _apart, ...change }: ChangeRecord): void {
  const { uid, cause, verdict } = change;
  // A later word on the same thing takes the place of the earlier.
  const others = run.changes.filter(
    (one) => one.cause !== cause || (one.uid !== uid && cause !== "settings"),
  );
  run.changeCount += 1 - (run.changes.length - others.length);
  const listed = others.length < MAX_CHANGES || verdict === "stopped" || cause === "settings";
  run.changes = listed ? [...others, change] : others;
}

function changedSources(before: Provenance | null, after: Provenance | null): string[] {
  if (!before || !after) return [];
  const files = new Set([...Object.keys(before.sources), ...Object.keys(after.sources)]);
  // A fork begins with all the Python files of its parent, which at the fork's point may have imported fewer.
  const known = [...files].filter((file) => file in before.sources || !file.endsWith(".py"));
  return known.filter((file) => before.sources[file] !== after.sources[file]);
}
