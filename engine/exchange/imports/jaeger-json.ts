// A trace as Jaeger's window downloads it, and as its `/api/traces` gives it.
import { SpanStatusCode } from "@opentelemetry/api";
import { z } from "zod";
import type { Attributes } from "../../store/journal/records.ts";
import {
  complaint,
  idOf,
  list,
  padded,
  plain,
  requiredId,
  serviceOf,
  spanRecord,
  type Reading,
} from "./signals.ts";
import { textOf } from "./span-work.ts";

const KINDS = ["internal", "server", "client", "producer", "consumer"];

const microseconds = z.preprocess(
  (given) => (typeof given === "string" && /^\d+$/.test(given) ? Number(given) : given),
  z.int("must be a whole number of microseconds").min(0),
);
/** A 64-bit integer that a double cannot hold is text already. Some stores give every value as text. */
const Tag = z
  .object({ key: z.string(), type: z.string().nullish(), value: z.unknown().optional() })
  .transform(({ key, type, value }) => {
    if (typeof value !== "string" || value === "") return [key, value];
    if (type === "bool") return [key, value === "true"];
    const isNumber = type === "int64" ? Number.isSafeInteger(Number(value)) : type === "float64";
    return [key, isNumber ? Number(value) : value];
  });
const tags = list(Tag).transform((pairs) => plain(Object.fromEntries(pairs)) as Attributes);
const Process = z.object({ serviceName: z.string().nullish() });

const Span = z.object({
  traceID: padded(16, requiredId),
  spanID: padded(8, requiredId),
  parentSpanID: padded(8, idOf).optional(),
  operationName: z.string(),
  references: list(z.object({ refType: z.string(), traceID: padded(16, idOf), spanID: padded(8, idOf) })),
  startTime: microseconds,
  duration: microseconds,
  tags,
  logs: list(z.object({ timestamp: microseconds, fields: tags })),
  processID: z.string().nullish(),
  process: Process.nullish(),
});
const Trace = z.object({ spans: list(z.unknown()), processes: z.record(z.string(), Process).nullish() });

export function isJaegerTrace(document: unknown): boolean {
  return ["traceID", "spans"].every((key) => Object.hasOwn(Object(document) as object, key));
}

/** Gives what is wrong with the trace as a whole, if anything is. */
export function readJaeger(document: unknown, reading: Reading): string | undefined {
  const { data, error } = Trace.safeParse(document);
  if (error) return complaint("a trace", error);
  const processes = new Map(Object.entries(data.processes ?? {}));
  for (const given of data.spans) {
    const { data: span, error: fault } = Span.safeParse(given);
    if (fault) return complaint("a span", fault);
    const name = (span.process ?? processes.get(span.processID ?? ""))?.serviceName ?? null;
    reading.signals.push({
      traceId: span.traceID,
      record: recordOf(span, serviceOf({ "service.name": name })),
    });
  }
  return undefined;
}

function recordOf(span: z.infer<typeof Span>, service: string | undefined): ReturnType<typeof spanRecord> {
  // These are fields of an OpenTelemetry span, which Jaeger has to keep as tags.
  const {
    "span.kind": kind,
    "otel.status_code": code,
    "otel.status_description": message,
    "otel.scope.name": scope,
    "otel.library.name": library,
    "otel.scope.version": _version,
    "otel.library.version": _libraryVersion,
    "internal.span.format": _format,
    ...others
  } = span.tags;
  const { error, ...withoutError } = others;
  const flagged = error === true || error === "true";
  const inTrace = span.references.filter(({ traceID }) => traceID === span.traceID);
  // As in Jaeger's own tree, a span that only follows from another is under that one.
  const above = inTrace.find(({ refType }) => refType === "CHILD_OF") ?? inTrace[0];
  return spanRecord({
    at: span.startTime / 1000,
    id: span.spanID,
    parent: above?.spanID ?? span.parentSpanID ?? null,
    name: span.operationName,
    kind: Math.max(0, KINDS.indexOf(textOf(kind) ?? "")),
    scope: textOf(scope ?? library) ?? "",
    service,
    attributes: flagged ? withoutError : others,
    end: (span.startTime + span.duration) / 1000,
    status: {
      code:
        flagged || code === "ERROR"
          ? SpanStatusCode.ERROR
          : code === "OK"
            ? SpanStatusCode.OK
            : SpanStatusCode.UNSET,
      message: textOf(message),
    },
    events: span.logs.map(({ timestamp, fields }) => {
      // Earlier releases put an event's name in `message`.
      const key = "event" in fields ? "event" : "message";
      const { [key]: name, ...attributes } = fields;
      return { at: timestamp / 1000, name: textOf(name) ?? "log", attributes };
    }),
    links: span.references.flatMap((one) =>
      one !== above && one.traceID && one.spanID ? { traceId: one.traceID, spanId: one.spanID } : [],
    ),
  });
}
