import { hash } from "node:crypto";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { spanIdOf, uidOf } from "../../flow/uid.ts";
import { withPrompt } from "../../store/journal/shared-prompts.ts";
import type { Attributes } from "../../store/journal/records.ts";
import type { NodeRow, RunData, RunRow, SpanRow, WorkRow } from "../../store/projection/rows.ts";
import type { ErrorSummary } from "../../values/error-summary.ts";

/** The attributes of derived spans from which an import makes work again. */
export const WORK = {
  uid: "flowscope.uid",
  backend: "flowscope.backend",
  state: "flowscope.state",
  node: "flowscope.node",
  /** When each attempt began, in microseconds after the span's start. */
  starts: "flowscope.attempt.starts_us",
  /** On an `exception` event, the attempt that it ended. */
  attempt: "flowscope.attempt",
  runStatus: "flowscope.run.status",
} as const;

type Source = Pick<RunData, "run" | "tables" | "values">;

/** Every span of a run: the run's own, those derived from its work and nodes, and those that were recorded. */
export function allSpans(data: Source): SpanRow[] {
  const { run, tables } = data;
  const whole = tables.all("spans").map((span) => withPrompt(span, data.values));
  if (run.imported === "trace") return whole;
  const recorded = whole.map((span) => underNode(run, span));
  const parents = new Set(recorded.map(({ parent }) => parent));
  const nodes = tables.all("nodes").filter((row) => parents.has(nodeSpanId(run, row)));
  const work = tables.all("work").map((row) => workSpan(run, row));
  return [runSpan(run), ...work, ...nodes.map((row) => nodeSpan(run, row)), ...recorded];
}

/** A node that is no block has no span of its own until something is recorded in it. */
export function underNode(run: RunRow, span: SpanRow): SpanRow {
  const { cycle = 0, path } = span.place ?? {};
  if (path === undefined || span.parent !== cycleSpanId(run, cycle)) return span;
  return { ...span, parent: nodeSpanId(run, { cycle, path }) };
}

export function nodeSpan(run: RunRow, row: NodeRow): SpanRow {
  const { cycle, step, node, path } = row;
  return {
    id: nodeSpanId(run, row),
    parent: cycleSpanId(run, cycle),
    name: `node ${node}`,
    kind: SpanKind.INTERNAL,
    scope: "flowscope",
    owner: uidOf("cycle", cycle + 1),
    place: { cycle, step, node, path },
    at: row.started,
    end: row.finished ?? undefined,
    attributes: { [WORK.node]: node, "flowscope.step": step, ...errorType(row.error) },
    status: statusOf(row.state === "done", row.error),
  };
}

function nodeSpanId({ traceId }: RunRow, { cycle, path }: Pick<NodeRow, "cycle" | "path">): string {
  return hash("sha256", `${traceId} ${cycle} ${path}`).slice(0, 16);
}

function cycleSpanId({ spanPrefix }: RunRow, cycle: number): string {
  return spanIdOf(spanPrefix, uidOf("cycle", cycle + 1));
}

export function runSpan(run: RunRow): SpanRow {
  return {
    id: spanIdOf(run.spanPrefix, null),
    parent: null,
    name: `campaign ${run.campaign}`,
    kind: SpanKind.INTERNAL,
    scope: "flowscope",
    owner: null,
    at: run.started,
    end: run.finished ?? undefined,
    attributes: { "flowscope.run.id": run.id, [WORK.runStatus]: run.status, ...errorType(run.error) },
    status: statusOf(run.status === "done", run.error),
  };
}

export function workSpan({ spanPrefix }: RunRow, row: WorkRow): SpanRow {
  const cycle = row.kind === "cycle";
  const attributes: Attributes = cycle
    ? {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": row.name,
        "flowscope.cycle": row.cycle,
      }
    : { [WORK.uid]: row.uid, "flowscope.name": row.name, "flowscope.attempts": row.attempts };
  if (row.backend !== null) attributes[WORK.backend] = row.backend;
  if (row.node !== null) attributes[WORK.node] = row.node;
  // Of an attempt that a resume began again, the latest start.
  const starts = new Map(row.history.map(({ attempt, started }) => [attempt, started]));
  attributes[WORK.starts] = [...starts.values()].map((at) => Math.round((at - row.submitted) * 1000));
  if (row.reused) attributes["flowscope.reused"] = true;
  if (row.cache?.taken)
    attributes["flowscope.cached_from"] = `${row.cache.taken.from.run}/${row.cache.taken.from.uid}`;
  return {
    id: spanIdOf(spanPrefix, row.uid),
    parent: row.span ?? spanIdOf(spanPrefix, row.owner),
    name: `${cycle ? "invoke_workflow" : row.kind} ${row.name}`,
    kind: SpanKind.INTERNAL,
    scope: "flowscope",
    owner: row.owner,
    place:
      row.cycle === null
        ? undefined
        : { cycle: row.cycle, step: row.step ?? undefined, node: row.node ?? undefined },
    at: row.submitted,
    end: row.finished ?? undefined,
    attributes: { ...attributes, [WORK.state]: row.state, ...errorType(row.error) },
    status: statusOf(row.state === "done", row.error),
    events: row.history.flatMap(({ error, finished, attempt }) =>
      error && finished !== null
        ? {
            at: finished,
            name: "exception",
            attributes: {
              "exception.type": error.name,
              "exception.message": error.message,
              [WORK.attempt]: attempt,
            },
          }
        : [],
    ),
  };
}

/** Cancelled and paused work has no status: neither is an error. */
function statusOf(done: boolean, error: ErrorSummary | null): SpanRow["status"] {
  if (error) return { code: SpanStatusCode.ERROR, message: error.message };
  return { code: done ? SpanStatusCode.OK : SpanStatusCode.UNSET };
}

function errorType(error: ErrorSummary | null): Attributes {
  return error ? { "error.type": error.name } : {};
}
