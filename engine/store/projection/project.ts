// Adds a journal's records up to rows.
//
// The rows depend only on the records and their order, and not on how they were cut into chunks or where the rows are
// kept. Nothing in this folder touches a disk.
import { UNDEFINED } from "../../values/encoded.ts";
import { shapeOf } from "../../values/shape.ts";
import { NO_CONTROLS } from "../journal/control-records.ts";
import type { HeaderRecord, JournalRecord } from "../journal/records.ts";
import { isUnderWay, RUN_KEY, type RunRow, type Tables } from "./rows.ts";
import type { Stored, ValueReader } from "../journal/value-reader.ts";
import { projectCache } from "./cache.ts";
import { closeNodes, projectGraph } from "./graph.ts";
import { projectStore } from "./graph-store.ts";
import { closeCalls, closeCallsOf } from "./open-calls.ts";
import { errorOf, type Projection } from "./projection.ts";
import { addProvenance, beginReplay, projectReplay, replaceResult } from "./replay.ts";
import { addDiff, addStart, amendStart, endStart } from "./starts.ts";
import { closeDecisions, projectTelemetry } from "./telemetry.ts";
import { closeWork, keepWork, projectWork } from "./work.ts";

/** Folds records, in order and in chunks of any size, into the rows that every view reads. */
export function project(records: Iterable<JournalRecord>, tables: Tables, values: ValueReader): void {
  const known = tables.get("run", RUN_KEY);
  let projection = known && { run: known, tables, values };
  for (const record of records) {
    if (record.t === "run") projection ??= { run: newRun(record), tables, values };
    else if (projection) apply(projection, record);
  }
  if (projection) tables.put("run", RUN_KEY, projection.run);
}

/**
 * Marks a run whose owner has died with no last word. Look at the owner first and read the journal to its
 * end second, or a run that has just finished will be taken for dead. Any later record undoes the mark.
 */
export function projectInterruption(tables: Tables, values: ValueReader): void {
  const run = tables.get("run", RUN_KEY);
  if (!run || !isUnderWay(run)) return;
  project([{ t: "finish", at: run.updated, status: "interrupted", value: null }], tables, values);
}

function apply(projection: Projection, record: Exclude<JournalRecord, HeaderRecord>): void {
  const { run, tables } = projection;
  if (record.t === "begin") closeOpenRows(projection, run.updated);
  if (record.t === "begin") beginReplay(projection, record);
  if (record.t === "begin" && run.provenance) {
    markHalt(tables, run.updated, true);
    markHalt(tables, record.at, false);
  }
  if (record.t === "pause" || record.t === "continue") markHalt(tables, record.at, record.t === "pause");
  if (record.t === "begin" || run.status === "interrupted") {
    Object.assign(run, { status: "running", finished: null, result: null, error: null, causes: [] });
  }
  run.updated = Math.max(run.updated, record.at);
  if (run.openCalls) closeCallsOf(projection, record);
  if (record.t === "discard") projectStore(tables, record);
  switch (record.t) {
    case "begin":
      run.settings = record.settings;
      run.backends = record.backends;
      run.isGraph = record.graph === true;
      run.ignore = record.ignore;
      run.provenance = record.provenance;
      run.pause = null;
      run.limits = {};
      run.meters = null;
      run.controls = { ...run.controls, pausing: false };
      addStart(projection, record);
      return keepWork(projection);
    case "provenance":
      addProvenance(run, record);
      return amendStart(projection, () => ({ provenance: run.provenance }));
    case "turn":
      // A new turn extends the result, and replaces none.
      if (record.number > run.turns) run.earlierResults = [];
      run.turns = Math.max(run.turns, record.number);
      return;
    case "cache":
      return projectCache(projection, record);
    case "diff":
      return addDiff(projection, record);
    case "finish":
      closeOpenRows(projection, record.at);
      if (record.status !== "interrupted") endStart(projection, record);
      run.status = record.status;
      run.finished = record.at;
      // A question needs no process: its answer starts one.
      if (
        record.status !== "paused" &&
        !(record.status === "interrupted" && run.pause?.reason === "question")
      )
        run.pause = null;
      run.meters &&= { ...run.meters, reserved: 0, holding: false };
      run.causes = record.causes ?? [];
      if (record.status === "done") replaceResult(run, record.value);
      else if (record.status === "failed") run.error = errorOf(projection, record.value);
      return;
    case "metric": {
      const { name, step, at } = record;
      const value = typeof record.value === "number" ? record.value : shapeOf(record.value).text;
      return tables.put("metrics", `${step} ${name}`, {
        name,
        step,
        at,
        value,
        cycle: record.place?.cycle ?? null,
        owner: record.owner,
      });
    }
    case "submit":
    case "placed":
    case "start":
    case "program":
    case "retry":
    case "ready":
    case "end":
      return projectWork(projection, record);
    case "change":
    case "moved":
    case "discard":
    case "unclaimed":
    case "settings":
      return projectReplay(projection, record);
    case "graph":
    case "step":
    case "state":
    case "node":
    case "edge":
      return projectGraph(projection, record);
    case "store":
    case "unstore":
      return projectStore(tables, record);
    case "span":
    case "log":
      return projectTelemetry(projection, record);
    case "pause": {
      const { t: _type, at, ...point } = record;
      run.status = "paused";
      run.pause = { ...point, since: at };
      run.controls = { ...run.controls, pausing: false };
      return;
    }
    case "continue":
      run.status = "running";
      run.pause = null;
      return;
    case "controls":
      run.controls = record.controls;
      return;
    case "limits":
      run.limits = record.limits;
      run.givenLimits = record.given;
      return;
    case "meters": {
      const { t: _type, at: _at, ...meters } = record;
      run.meters = meters;
      return;
    }
    case "edit": {
      const { at, step, value } = record;
      return tables.put("edits", `${at} ${step}`, { at, step, value });
    }
    case "failing":
    case "fork":
    case "left":
    case "checkpoint":
    case "writes":
      return;
  }
}

function markHalt(tables: Tables, at: number, halted: boolean): void {
  tables.put("halts", `${at} ${halted}`, { at, halted });
}

/** Nothing is running in a run that has no process. */
function closeOpenRows(projection: Projection, at: number): void {
  closeWork(projection, at);
  closeNodes(projection, at);
  closeDecisions(projection, at);
  closeCalls(projection, at);
}

function newRun({ id, campaign, file, key, traceId, spanPrefix, at, fork, imported }: HeaderRecord): RunRow {
  return {
    id,
    campaign,
    file,
    key: key ?? null,
    traceId,
    spanPrefix,
    status: "running",
    started: at,
    finished: null,
    // A fork's first records are its parent's, and older than it is.
    updated: fork ? 0 : at,
    settings: {},
    backends: [],
    ignore: [],
    provenance: null,
    result: UNDEFINED as Stored,
    error: null,
    causes: [],
    tasks: { pending: 0, running: 0, done: 0, failed: 0, cancelled: 0 },
    cycle: null,
    step: null,
    pause: null,
    controls: NO_CONTROLS,
    limits: {},
    givenLimits: {},
    meters: null,
    fork: fork ?? null,
    imported: imported ?? null,
    changedSources: [],
    otherRuntimes: [],
    changes: [],
    changeCount: 0,
    earlierResults: [],
    shortened: false,
    cache: { hits: 0, savedMs: 0, warnings: [] },
    isGraph: false,
    turns: 1,
    starts: 0,
  };
}
