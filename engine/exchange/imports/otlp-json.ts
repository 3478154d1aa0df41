import { z } from "zod";
import type { Attributes } from "../../store/journal/records.ts";
import type { Json } from "../../values/inspect.ts";
import {
  complaint,
  idOf,
  list,
  logRecord,
  millisecondsOf,
  padded,
  plain,
  requiredId,
  serviceOf,
  spanRecord,
  type Reading,
} from "./signals.ts";

/** In OTLP a field that is absent or null has its type's zero. */
const text = z
  .string()
  .nullish()
  .transform((given) => given ?? "");
const integer = z.union(
  [z.string().regex(/^-?\d+$/, "must be a whole number"), z.number().refine(Number.isInteger)],
  "must be a whole number",
);
const double = z.union([
  z.number(),
  z.nan(),
  z.literal([Infinity, -Infinity]),
  z.string().regex(/^(NaN|-?(Infinity|\d[\d.eE+-]*))$/),
]);
const time = integer
  .nullish()
  .transform((given) => Number(given ?? 0))
  .pipe(
    z
      .number()
      .min(0)
      .max(2 ** 64),
  )
  .transform((nanoseconds) => (nanoseconds === 0 ? undefined : millisecondsOf(nanoseconds)));

/** The specification wants numbers, and protobuf's own printer writes names. */
const enumeration = (names: string[]): z.ZodType<number> =>
  z
    .union(
      [integer.transform(Number), z.enum(names).transform((name) => names.indexOf(name))],
      "must be a whole number",
    )
    .nullish()
    .transform((value) => value ?? 0);
const KINDS = ["UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"];
/** Bits of a span's flags, which speak of its parent. */
const [KNOWS_REMOTE, IS_REMOTE] = [0x100, 0x200];
const LEVELS = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];
const SEVERITIES = ["UNSPECIFIED", ...LEVELS.flatMap((level) => ["", 2, 3, 4].map((step) => level + step))];

const AnyValue: z.ZodType<Json> = z.lazy(() =>
  z
    .object({
      stringValue: z.string().nullish(),
      boolValue: z.boolean().nullish(),
      intValue: integer
        .transform((given) => (Number.isSafeInteger(Number(given)) ? Number(given) : given))
        .nullish(),
      doubleValue: double.transform(Number).nullish(),
      bytesValue: z
        .union([
          z.string(),
          z.instanceof(Uint8Array).transform((bytes) => Buffer.from(bytes).toString("base64")),
        ])
        .nullish(),
      arrayValue: z
        .object({ values: list(AnyValue) })
        .transform(({ values }) => values)
        .nullish(),
      kvlistValue: z
        .object({ values: attributes })
        .transform(({ values }) => values)
        .nullish(),
    })
    .nullish()
    .transform((kinds) => plain(Object.values(kinds ?? {}).find((value) => value != null))),
);
const attributes: z.ZodType<Attributes> = list(
  z.object({ key: text, value: AnyValue.default(null) }),
).transform((pairs) => plain(Object.fromEntries(pairs.map(({ key, value }) => [key, value]))) as Attributes);

const Span = z.object({
  traceId: requiredId(16),
  spanId: requiredId(8),
  parentSpanId: idOf(8),
  flags: integer.transform(Number).nullish(),
  name: text,
  kind: enumeration(KINDS.map((kind) => `SPAN_KIND_${kind}`)),
  startTimeUnixNano: time.pipe(z.number("is missing")),
  endTimeUnixNano: time,
  attributes,
  events: list(z.object({ timeUnixNano: time, name: text, attributes })),
  links: list(z.object({ traceId: padded(16, idOf), spanId: idOf(8) })),
  status: z
    .object({
      code: enumeration(["UNSET", "OK", "ERROR"].map((code) => `STATUS_CODE_${code}`)),
      message: text,
    })
    .nullish(),
});

const Log = z.object({
  traceId: idOf(16),
  spanId: idOf(8),
  timeUnixNano: time,
  observedTimeUnixNano: time,
  severityNumber: enumeration(SEVERITIES.map((level) => `SEVERITY_NUMBER_${level}`)),
  eventName: text,
  body: AnyValue.default(null),
  attributes,
});

const resource = z.object({ attributes }).nullish();
const scope = z.object({ name: text }).nullish();
const Batch = z.object({
  resource,
  scopeSpans: list(z.object({ scope, spans: list(z.unknown()) })),
  // The earlier name, which Grafana still writes. It puts all of a service's spans under one scope, so none is read.
  instrumentationLibrarySpans: list(z.object({ spans: list(z.unknown()) })),
});
const Request = z.object({
  resourceSpans: list(Batch),
  resourceLogs: list(z.object({ scopeLogs: list(z.object({ scope, logRecords: list(z.unknown()) })) })),
});

/** Reads one export request into `reading`. Gives what is wrong with it as a whole, if anything is. */
export function readOtlp(document: unknown, reading: Reading): string | undefined {
  const { data, error } = Request.safeParse(document);
  if (error) return complaint("the request", error);
  for (const { resource, scopeSpans, instrumentationLibrarySpans: earlier } of data.resourceSpans) {
    for (const { scope, spans } of [...scopeSpans, ...earlier.map(({ spans }) => ({ scope: null, spans }))]) {
      for (const span of spans) readSpan(span, scope?.name ?? "", serviceOf(resource?.attributes), reading);
    }
  }
  for (const { scope, logRecords } of data.resourceLogs.flatMap(({ scopeLogs }) => scopeLogs)) {
    for (const log of logRecords) readLog(log, scope?.name ?? "", reading);
  }
  return undefined;
}

function readSpan(given: unknown, scope: string, service: string | undefined, reading: Reading): void {
  const { data: span, error } = Span.safeParse(given);
  if (error) return void reading.refused.push(complaint("a span", error));
  const at = span.startTimeUnixNano;
  const flags = span.flags ?? 0;
  const record = spanRecord({
    at,
    id: span.spanId,
    parent: span.parentSpanId,
    remoteParent: flags & KNOWS_REMOTE ? Boolean(flags & IS_REMOTE) : undefined,
    name: span.name,
    // The API counts from INTERNAL, and the protocol from UNSPECIFIED.
    kind: Math.max(0, span.kind - 1),
    scope,
    service,
    attributes: span.attributes,
    end: span.endTimeUnixNano,
    status: { code: span.status?.code ?? 0, message: span.status?.message || undefined },
    events: span.events.map(({ timeUnixNano, name, attributes }) => ({
      at: timeUnixNano ?? at,
      name,
      attributes,
    })),
    links: span.links.flatMap(({ traceId, spanId }) => (traceId && spanId ? { traceId, spanId } : [])),
  });
  reading.signals.push({ traceId: span.traceId, record });
}

function readLog(given: unknown, scope: string, reading: Reading): void {
  const { data: log, error } = Log.safeParse(given);
  if (error) return void reading.refused.push(complaint("a log record", error));
  if (log.traceId === null) {
    reading.traceless++;
    return;
  }
  const at = log.timeUnixNano ?? log.observedTimeUnixNano;
  if (at === undefined) return void reading.refused.push("a log record, timeUnixNano: is missing");
  const record = logRecord({
    at,
    span: log.spanId,
    name: log.eventName,
    scope,
    severity: log.severityNumber || undefined,
    attributes: log.attributes,
    body: log.body ?? undefined,
  });
  reading.signals.push({ traceId: log.traceId, record });
}
