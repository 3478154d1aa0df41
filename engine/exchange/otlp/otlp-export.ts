// A run as OpenTelemetry's spans and logs, for a file or a collector.
//
// They are made from the journal's rows, so sending never holds up a run, and what is sent is what the window shows.
import {
  SpanStatusCode,
  TraceFlags,
  type Attributes as OtelAttributes,
  type HrTime,
  type SpanContext,
} from "@opentelemetry/api";
import { JsonLogsSerializer, JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes, type Resource } from "@opentelemetry/resources";
import type { ReadableLogRecord } from "@opentelemetry/sdk-logs";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { ACCEPT } from "../../accept/names.ts";
import type { Attributes } from "../../store/journal/records.ts";
import type { LogRow, RunData, SpanRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { Mask } from "../../telemetry/masking.ts";
import { toJson } from "../../values/inspect.ts";
import { CONTENT, CONTENT_EVENTS } from "../../telemetry/conventions.ts";
import { STREAMED_TEXT } from "../../telemetry/gen-ai.ts";
import { allSpans } from "../../views/spans/work-spans.ts";

export const PER_REQUEST = 500;

/** OTLP JSON Lines: each line is one export request, of spans or of log records. */
export function* otlpLines(data: RunData): Generator<string> {
  const { spans, logs } = otlpForm(data);
  yield* lines(allSpans(data), (rows) => JsonTraceSerializer.serializeRequest(spans(rows)));
  const events = data.tables.all("logs").filter(isExported);
  yield* lines(events, (rows) => JsonLogsSerializer.serializeRequest(logs(rows)));
}

/** Streamed text is only the answer in pieces, and a proposal is content as a message is. */
export function isExported({ name }: LogRow): boolean {
  if (name === ACCEPT.proposalEvent || name === ACCEPT.fallbackEvent || CONTENT_EVENTS.has(name))
    return capturesContent();
  return name !== STREAMED_TEXT;
}

function capturesContent(): boolean {
  const capture = process.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "";
  return /^(true|span_only|event_only|span_and_event)$/i.test(capture.trim());
}

/** Turns a run's rows into what OpenTelemetry's serialisers take. `described` adds to the resource. */
export function otlpForm(
  data: RunData,
  described: Resource | null = null,
  mask = new Mask(),
): { spans: (rows: SpanRow[]) => ReadableSpan[]; logs: (rows: LogRow[]) => ReadableLogRecord[] } {
  const { run } = data;
  const withContent = capturesContent();
  const own = resourceFromAttributes({ "service.name": run.campaign, "flowscope.run.id": run.id });
  const resource = own.merge(described);
  const contextOf = (spanId: string, traceId = run.traceId): SpanContext => ({
    traceId,
    spanId,
    traceFlags: TraceFlags.SAMPLED,
  });
  // The serialiser groups by the identity of this object.
  const scopes = new Map<string, { name: string }>();
  const scopeOf = (name: string): { name: string } =>
    scopes.get(name) ?? (scopes.set(name, { name }), scopeOf(name));
  const shown = (attributes: Attributes): OtelAttributes =>
    Object.fromEntries(
      Object.entries(attributes).filter(([key]) => withContent || !CONTENT.test(key)),
    ) as OtelAttributes;

  // The protocol's flags are always written, so what an import had to infer is stated.
  const hasRemoteParent = ({ remoteParent, parent }: SpanRow): boolean =>
    remoteParent ??
    (run.imported === "trace" &&
      (run.status === "done" || run.status === "failed") &&
      !data.tables.get("spans", parent ?? ""));

  const span = (row: SpanRow): ReadableSpan => {
    const end = row.end ?? Math.max(row.at, run.updated);
    return {
      name: row.name,
      kind: row.kind,
      spanContext: () => contextOf(row.id),
      parentSpanContext:
        row.parent === null ? undefined : { ...contextOf(row.parent), isRemote: hasRemoteParent(row) },
      startTime: hrTime(row.at),
      endTime: hrTime(end),
      duration: hrTime(end - row.at),
      status: row.status ?? { code: SpanStatusCode.UNSET },
      attributes: shown(row.attributes),
      links: (row.links ?? []).map((link) => ({ context: contextOf(link.spanId, link.traceId) })),
      events: (row.events ?? [])
        .filter(({ name }) => withContent || !CONTENT_EVENTS.has(name))
        .map(({ at, name, attributes }) => ({
          name,
          time: hrTime(at),
          attributes: shown(attributes),
        })),
      ended: true,
      resource,
      instrumentationScope: scopeOf(row.scope),
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    };
  };
  const log = (row: LogRow): ReadableLogRecord => ({
    hrTime: hrTime(row.at),
    hrTimeObserved: hrTime(row.at),
    spanContext: row.span === null ? undefined : contextOf(row.span),
    severityNumber: row.severity,
    eventName: row.name ?? undefined,
    body: row.body === undefined ? undefined : mask.within(toJson(readable(data, row.body))),
    attributes: shown(row.attributes),
    resource,
    instrumentationScope: scopeOf(row.scope),
    droppedAttributesCount: 0,
  });

  return { spans: (rows) => mask.within(rows).map(span), logs: (rows) => mask.within(rows).map(log) };
}

function* lines<Row>(rows: Row[], serialize: (rows: Row[]) => Uint8Array | undefined): Generator<string> {
  for (let from = 0; from < rows.length; from += PER_REQUEST) {
    yield `${new TextDecoder().decode(serialize(rows.slice(from, from + PER_REQUEST)))}\n`;
  }
}

function hrTime(ms: number): HrTime {
  const microseconds = Math.round(ms * 1000);
  return [Math.floor(microseconds / 1e6), (microseconds % 1e6) * 1000];
}
