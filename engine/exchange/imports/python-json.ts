// What `to_json()` gives for a span and for a log record in Python's OpenTelemetry SDK.
import { z } from "zod";
import type { Attributes } from "../../store/journal/records.ts";
import {
  complaint,
  idOf,
  logRecord,
  plain,
  requiredId,
  serviceOf,
  spanRecord,
  type Reading,
} from "./signals.ts";

const KINDS = ["INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"].map((kind) => `SpanKind.${kind}`);
const STATUSES = ["UNSET", "OK", "ERROR"];

/** `Date` would drop the microseconds. */
const time = z
  .string()
  .transform((text) => text.replace(" ", "T").replace(/([+-]\d\d)(\d\d)$/, "$1:$2"))
  .pipe(
    z.iso.datetime({
      offset: true,
      error: "must be a time with its zone, such as 2026-03-01T09:30:00.000000Z",
    }),
  )
  .transform((text) => {
    const [fraction = ".0"] = /\.\d+/.exec(text) ?? [];
    return (Date.parse(text.replace(fraction, "")) * 1000 + Math.round(Number(fraction) * 1e6)) / 1000;
  });
const attributes = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((given) => plain(given ?? {}) as Attributes);

const Span = z.object({
  name: z.string(),
  context: z.object({ trace_id: requiredId(16), span_id: requiredId(8) }),
  kind: z.enum(KINDS).nullish(),
  parent_id: idOf(8),
  start_time: time,
  end_time: time.nullish(),
  status: z.object({ status_code: z.enum(STATUSES), description: z.string().nullish() }).nullish(),
  attributes,
  events: z.array(z.object({ name: z.string(), timestamp: time, attributes })).nullish(),
  links: z.array(z.object({ context: z.object({ trace_id: idOf(16), span_id: idOf(8) }) })).nullish(),
  resource: z.object({ attributes }).nullish(),
});

const Log = z.object({
  trace_id: idOf(16),
  span_id: idOf(8),
  timestamp: time.nullish(),
  observed_timestamp: time.nullish(),
  // Older releases wrote "<SeverityNumber.INFO: 9>".
  severity_number: z
    .union([z.int(), z.string().transform((text) => Number(/(\d+)>?$/.exec(text)?.[1]))])
    .nullish(),
  event_name: z.string().nullish(),
  body: z.unknown().optional(),
  attributes,
});

export function readPythonSpan(document: unknown, reading: Reading): void {
  const { data: span, error } = Span.safeParse(document);
  if (error) return void reading.refused.push(complaint("a span", error));
  const record = spanRecord({
    at: span.start_time,
    id: span.context.span_id,
    parent: span.parent_id,
    name: span.name,
    kind: span.kind ? KINDS.indexOf(span.kind) : 0,
    scope: "",
    service: serviceOf(span.resource?.attributes),
    attributes: span.attributes,
    end: span.end_time ?? undefined,
    status: {
      code: STATUSES.indexOf(span.status?.status_code ?? "UNSET"),
      message: span.status?.description || undefined,
    },
    events: (span.events ?? []).map(({ timestamp, name, attributes }) => ({
      at: timestamp,
      name,
      attributes,
    })),
    links: (span.links ?? []).flatMap(({ context: { trace_id: traceId, span_id: spanId } }) =>
      traceId && spanId ? { traceId, spanId } : [],
    ),
  });
  reading.signals.push({ traceId: span.context.trace_id, record });
}

export function readPythonLog(document: unknown, reading: Reading): void {
  const { data: log, error } = Log.safeParse(document);
  if (error) return void reading.refused.push(complaint("a log record", error));
  if (log.trace_id === null) {
    reading.traceless++;
    return;
  }
  const at = log.timestamp ?? log.observed_timestamp;
  if (at == null) return void reading.refused.push("a log record, timestamp: is missing");
  const record = logRecord({
    at,
    span: log.span_id,
    name: log.event_name ?? null,
    scope: "",
    severity: log.severity_number || undefined,
    attributes: log.attributes,
    body: plain(log.body) ?? undefined,
  });
  reading.signals.push({ traceId: log.trace_id, record });
}
