import { ACCEPT, EVALUATION } from "../../accept/names.ts";
import { CANCELLED } from "../../telemetry/call-names.ts";
import type { Json } from "../../values/inspect.ts";
import type { LogRecord, SpanRecord } from "../journal/records.ts";
import { isDiscarded } from "./current-steps.ts";
import { followCall } from "./open-calls.ts";
import type { DecisionRow, ProposalRow, SpanRow } from "./rows.ts";
import { placed, type Projection } from "./projection.ts";

/** Decisions are read from spans and events, so a trace from elsewhere with the same names fills them too. */
export function projectTelemetry(projection: Projection, record: SpanRecord | LogRecord): void {
  if (record.t === "span") {
    const { t: _type, ...row } = record;
    // Replay makes the same spans again, in no time: the times that count are the first ones.
    const earlier = projection.tables.get("spans", record.id);
    const ended = earlier?.attributes[CANCELLED] ? undefined : earlier?.end;
    const span = { ...row, at: earlier?.at ?? row.at, end: ended ?? row.end };
    if (!isDiscarded(projection.tables, earlier?.place?.step)) span.place = earlier?.place ?? row.place;
    projection.tables.put("spans", record.id, span);
    followCall(projection.run, span);
    if (ACCEPT.attempt in record.attributes) updateProposal(projection, record.id, () => {});
    else if (ACCEPT.name in record.attributes) projectDecision(projection, span, record.end === undefined);
    projectAttached(projection, record);
  } else {
    const { t: _type, id, ...row } = record;
    projection.tables.put("logs", id, { ...row, at: projection.tables.get("logs", id)?.at ?? row.at });
    if (record.span !== null) projectEvent(projection, record, record.span);
  }
}

export function closeDecisions({ tables }: Projection, at: number): void {
  for (const row of tables.all("decisions")) {
    if (row.finished === null) tables.put("decisions", row.id, { ...row, finished: at });
  }
}

function projectDecision({ tables }: Projection, span: SpanRow, starting: boolean): void {
  const { attributes } = span;
  const earlier = starting ? undefined : tables.get("decisions", span.id);
  const disposition = (attributes[ACCEPT.disposition] ?? null) as DecisionRow["disposition"];
  tables.put("decisions", span.id, {
    id: span.id,
    name: textOf(attributes[ACCEPT.name]),
    owner: span.owner,
    ...placed(span.place),
    maxAttempts: Number(attributes[ACCEPT.maxAttempts] ?? 1),
    disposition,
    failure: disposition === null && span.status?.code === 2 ? (span.status.message ?? "failed") : null,
    started: span.at,
    finished: starting ? null : (span.end ?? null),
    attempts: earlier?.attempts ?? [],
    fallback: earlier?.fallback,
  });
}

/** Python's traces may have a proposal as an attribute, and its checks as events of its span. */
function projectAttached(projection: Projection, { id, attributes, events = [] }: SpanRecord): void {
  const value = attributes["flowgentic.accept.value"];
  const name = ACCEPT.attempt in attributes ? ACCEPT.proposalEvent : ACCEPT.fallbackEvent;
  if (
    typeof value === "string" &&
    (name === ACCEPT.proposalEvent || attributes[ACCEPT.disposition] === "fallback")
  )
    projectEvent(projection, { name, attributes, body: value }, id);
  for (const event of events) projectEvent(projection, event, id);
}

function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

function projectEvent(
  projection: Projection,
  { name, attributes, body }: Pick<LogRecord, "name" | "attributes" | "body">,
  span: string,
): void {
  if (name === ACCEPT.proposalEvent) {
    updateProposal(projection, span, (proposal) => {
      proposal.value = body;
    });
  } else if (name === EVALUATION.event) {
    const check = {
      name: textOf(attributes[EVALUATION.name]),
      passed: attributes[EVALUATION.label] === "pass",
      reason: attributes[EVALUATION.explanation] == null ? null : textOf(attributes[EVALUATION.explanation]),
    };
    updateProposal(projection, span, (proposal) => {
      // A trace may have one check both as a log record and as a span's event.
      if (!proposal.checks.some((one) => one.name === check.name && one.passed === check.passed))
        proposal.checks.push(check);
    });
  } else if (name === ACCEPT.fallbackEvent) {
    const decision = projection.tables.get("decisions", span);
    if (decision) projection.tables.put("decisions", span, { ...decision, fallback: body });
  }
}

function updateProposal({ tables }: Projection, spanId: string, change: (row: ProposalRow) => void): void {
  const span = tables.get("spans", spanId);
  const decision = span?.parent ? tables.get("decisions", span.parent) : undefined;
  if (!span || !decision || !(ACCEPT.attempt in span.attributes)) return;
  let proposal = decision.attempts.find((row) => row.span === spanId);
  if (!proposal) {
    proposal = { attempt: Number(span.attributes[ACCEPT.attempt]), span: spanId, checks: [] };
    decision.attempts.push(proposal);
  }
  change(proposal);
  tables.put("decisions", decision.id, decision);
}
