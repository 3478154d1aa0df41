import type { WorkState } from "../flow/events.ts";
import { currentSteps, isCurrent } from "../store/projection/current-steps.ts";
import { currentMetrics, isComponent, type WorkRow } from "../store/projection/rows.ts";
import type { Stored } from "../store/journal/value-reader.ts";
import type { RunRecord } from "../store/runs/run-record.ts";
import { allSpans } from "../views/spans/work-spans.ts";
import { decode } from "../values/decode.ts";

/** Times, here and in all rows, are milliseconds since the epoch. */
export interface ComponentSummary {
  uid: string;
  kind: "task" | "block" | "service";
  name: string;
  backend: string | null;
  state: WorkState;
  attempts: number;
  /** A resume or a fork took its outcome from the record. */
  reused: boolean;
  /** The task whose result it took from the cache. */
  cachedFrom: { run: string; uid: string } | null;
  /** The uid of the component that started it. */
  parent: string | null;
  cycle: number | null;
  started: number | null;
  finished: number | null;
}

interface Failure {
  name: string;
  message: string;
}

export interface ComponentRow extends ComponentSummary {
  step: number | null;
  node: string | null;
  submitted: number;
  /** Every start. `worker` is who really ran it, such as `thread 3`. */
  history: {
    attempt: number;
    started: number;
    finished: number | null;
    worker: string | null;
    error: Failure | null;
  }[];
  readonly args: unknown[];
  /** For a service, its latest state. */
  readonly result: unknown;
  error: Failure | null;
}

export interface MetricPoint {
  name: string;
  step: number;
  value: number;
}

export interface DecisionRecord {
  name: string;
  cycle: number | null;
  step: number | null;
  disposition: "accepted" | "fallback" | "not_accepted" | null;
  value: unknown;
  attempts: {
    value: unknown;
    rejectedBy: string | null;
    reason: string | null;
    checks: { name: string; passed: boolean }[];
  }[];
}

export interface StepState {
  step: number;
  cycle: number;
  nodes: string[];
  /** After the step. */
  state: Record<string, unknown>;
}

export interface RunSpan {
  id: string;
  parent: string | null;
  name: string;
  started: number;
  finished: number | null;
  status: "unset" | "ok" | "error";
  attributes: Record<string, unknown>;
  /** Its events, and the log records made in it. */
  events: { name: string | null; attributes: Record<string, unknown> }[];
}

/** Makes what a row holds of a recorded value. `arrivals` are the values of the futures in it. */
export type ValueReader = typeof readValue;

export function readValue(
  { values, dir }: RunRecord,
  stored: Stored | undefined,
  arrivals: Stored[] = [],
): unknown {
  if (stored === undefined) return undefined;
  return decode(values.get(stored), { dir, arrivals: arrivals.map((arrival) => values.get(arrival)) });
}

/** Work that a resume never asked for again is left out. */
export function componentWork({ tables }: RunRecord): WorkRow[] {
  return tables.all("work").filter((row) => isComponent(row) && !row.superseded);
}

export function summarize({ tables }: RunRecord, row: WorkRow): ComponentSummary {
  const { uid, kind, name, backend, state, attempts, reused, cycle, started, finished } = row;
  let owner = tables.get("work", row.owner ?? "");
  while (owner && !isComponent(owner)) owner = tables.get("work", owner.service ?? owner.owner ?? "");
  const parent = owner?.uid ?? null;
  return {
    uid,
    kind: kind as ComponentSummary["kind"],
    name,
    backend,
    state,
    attempts,
    reused,
    cachedFrom: row.cache?.taken?.from ?? null,
    parent,
    cycle,
    started,
    finished,
  };
}

export function componentRows(record: RunRecord, read = readValue): ComponentRow[] {
  const failure = (error: Failure | null): Failure | null =>
    error && { name: error.name, message: error.message };
  return componentWork(record).map((row) => ({
    ...summarize(record, row),
    step: row.step,
    node: row.node,
    submitted: row.submitted,
    history: row.history.map(({ attempt, started, finished, worker, error }) => ({
      attempt,
      started,
      finished,
      worker,
      error: failure(error),
    })),
    error: failure(row.error),
    // Read on demand, since they may be huge.
    get args() {
      const arrivals = row.dependencies.map((uid) => record.tables.get("work", uid)?.result ?? null);
      return read(record, row.args, arrivals) as unknown[];
    },
    get result() {
      if (row.kind === "service") return read(record, row.agentState);
      return row.state === "done" ? read(record, row.result) : undefined;
    },
  }));
}

export function metricPoints({ tables }: RunRecord): MetricPoint[] {
  return currentMetrics(tables).map(({ name, step, value }) => ({ name, step, value: Number(value) }));
}

export function decisionRecords(record: RunRecord, read = readValue): DecisionRecord[] {
  const current = record.tables
    .all("decisions")
    .filter(({ owner, step }) => isCurrent(record.tables, owner, step));
  return current.map(({ name, cycle, step, disposition, attempts, fallback }) => ({
    name,
    cycle,
    step,
    disposition,
    value: read(record, disposition === "accepted" ? attempts.at(-1)?.value : fallback),
    attempts: attempts.map(({ value, checks }) => {
      const failed = checks.find(({ passed }) => !passed);
      return {
        value: read(record, value),
        rejectedBy: failed?.name ?? null,
        reason: failed?.reason ?? null,
        checks: checks.map((check) => ({ name: check.name, passed: check.passed })),
      };
    }),
  }));
}

export function stepStates(record: RunRecord, read = readValue): StepState[] {
  return currentSteps(record.tables)
    .filter(({ after }) => after !== undefined)
    .map(({ step, cycle, nodes, after }) => ({
      step,
      cycle,
      nodes,
      state: read(record, after) as StepState["state"],
    }));
}

export function runSpans(record: RunRecord): RunSpan[] {
  const spans = new Map<string, RunSpan>();
  for (const { id, parent, name, at, end = null, status, attributes, events = [] } of allSpans(record)) {
    const state = (["unset", "ok", "error"] as const)[status?.code ?? 0] ?? "unset";
    const own = events.map((event) => ({ name: event.name, attributes: event.attributes }));
    spans.set(id, { id, parent, name, started: at, finished: end, status: state, attributes, events: own });
  }
  for (const { span, name, attributes } of record.tables.all("logs"))
    spans.get(span ?? "")?.events.push({ name, attributes });
  return [...spans.values()];
}
