import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { spanIdOf } from "../flow/uid.ts";
import type { Attributes } from "../journal/records.ts";
import type { RunRow, SpanRow, WorkRow } from "../journal/rows.ts";
import type { RunData } from "../runs/run-record.ts";
import type { ErrorSummary } from "../values/error-summary.ts";

/** Every span of a run: the run's own, those derived from its work's records, and those that the SDK recorded. */
export function allSpans({ run, tables }: RunData): SpanRow[] {
  return [runSpan(run), ...tables.all("work").map((row) => workSpan(run, row)), ...tables.all("spans")];
}

function runSpan(run: RunRow): SpanRow {
  return {
    id: spanIdOf(run.spanPrefix, null),
    parent: null,
    name: `campaign ${run.campaign}`,
    kind: SpanKind.INTERNAL,
    scope: "flowscope",
    owner: null,
    at: run.started,
    end: run.finished ?? undefined,
    attributes: { "flowscope.run.id": run.id, "flowscope.run.status": run.status, ...errorType(run.error) },
    status: statusOf(run.status === "done", run.error),
  };
}

function workSpan({ spanPrefix }: RunRow, row: WorkRow): SpanRow {
  const cycle = row.kind === "cycle";
  const attributes: Attributes = cycle
    ? {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": row.name,
        "flowscope.cycle": row.cycle,
      }
    : { "flowscope.uid": row.uid, "flowscope.name": row.name, "flowscope.attempts": row.attempts };
  if (row.backend !== null) attributes["flowscope.backend"] = row.backend;
  if (row.node !== null) attributes["flowscope.node"] = row.node;
  if (row.reused) attributes["flowscope.reused"] = true;
  return {
    id: spanIdOf(spanPrefix, row.uid),
    parent: row.span ?? spanIdOf(spanPrefix, row.owner),
    name: `${cycle ? "invoke_workflow" : row.kind} ${row.name}`,
    kind: SpanKind.INTERNAL,
    scope: "flowscope",
    owner: row.owner,
    at: row.submitted,
    end: row.finished ?? undefined,
    attributes: { ...attributes, "flowscope.state": row.state, ...errorType(row.error) },
    status: statusOf(row.state === "done", row.error),
    events: row.history.flatMap(({ error, finished, attempt }) =>
      error && finished !== null
        ? {
            at: finished,
            name: "exception",
            attributes: {
              "exception.type": error.name,
              "exception.message": error.message,
              "flowscope.attempt": attempt,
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
