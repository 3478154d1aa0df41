// OpenTelemetry's SDK, writing to the journal of whichever run the calling code is in.
import { randomBytes } from "node:crypto";
import type { HrTime } from "@opentelemetry/api";
import { LoggerProvider, type ReadableLogRecord } from "@opentelemetry/sdk-logs";
import { AlwaysOnSampler, TracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace";
import { now } from "../system/clock.ts";
import { asyncContext } from "../flow/async-context.ts";
import { describe } from "../flow/future.ts";
import type { Scope } from "../flow/scope.ts";
import { spanIdOf } from "../flow/uid.ts";
import { freshId, stableId } from "./ids.ts";
import type { Attributes, LogRecord, SpanRecord } from "./records.ts";
import { unshare, type Encoded } from "../values/encoded.ts";
import { toJson } from "../values/inspect.ts";

const open = new WeakMap<ReadableSpan, { scope: Scope; at: number }>();
const nothingToDo = { forceFlush: async (): Promise<void> => {}, shutdown: async (): Promise<void> => {} };

function nextId(label: string): string {
  return stableId(asyncContext.getStore()?.scope, label) ?? freshId();
}

/** The SDK's clock is coarser than ours, which would let a span stick out of its task. A given time is kept. */
function timeOf([seconds, nanoseconds]: HrTime): number {
  const ms = (seconds * 1e6 + Math.round(nanoseconds / 1000)) / 1000;
  return Math.abs(ms - Date.now()) < 3 ? now() : ms;
}

function attributesOf(attributes: object | undefined): Attributes {
  return toJson(unshare(describe({ ...attributes }))) as Attributes;
}

function recordSpan(span: ReadableSpan): void {
  const { scope, at = 0 } = open.get(span) ?? {};
  if (!scope) return;
  const parent = span.parentSpanContext;
  const record: Omit<SpanRecord, "owner"> = {
    t: "span",
    at,
    id: span.spanContext().spanId,
    parent: parent?.traceId === scope.run.traceId ? parent.spanId : spanIdOf(scope.run.spanPrefix, scope.uid),
    name: span.name,
    kind: span.kind,
    scope: span.instrumentationScope.name,
    attributes: attributesOf(span.attributes),
  };
  if (span.ended) {
    record.end = Math.max(at, timeOf(span.endTime));
    record.status = span.status;
    record.events = span.events.map((event) => ({
      at: timeOf(event.time),
      name: event.name,
      attributes: attributesOf(event.attributes),
    }));
    record.links = span.links.map(({ context: { traceId, spanId } }) => ({ traceId, spanId }));
  }
  scope.note(record);
}

function recordLog(log: ReadableLogRecord): void {
  const scope = asyncContext.getStore()?.scope;
  if (!scope) return;
  const record: LogRecord<Encoded> = {
    t: "log",
    at: timeOf(log.hrTime),
    id: nextId("log"),
    span: log.spanContext?.spanId ?? null,
    name: log.eventName ?? null,
    scope: log.instrumentationScope.name,
    severity: log.severityNumber,
    attributes: attributesOf(log.attributes),
    body: log.body === undefined ? undefined : describe(log.body, scope.run.dir),
  };
  scope.note(record);
}

export const tracerProvider = new TracerProvider({
  sampler: new AlwaysOnSampler(),
  idGenerator: {
    generateSpanId: () => nextId("span"),
    generateTraceId: () => asyncContext.getStore()?.scope.run.traceId ?? randomBytes(16).toString("hex"),
  },
  spanProcessors: [
    {
      ...nothingToDo,
      onStart(span) {
        const scope = asyncContext.getStore()?.scope;
        if (scope) open.set(span, { scope, at: timeOf(span.startTime) });
        recordSpan(span);
      },
      onEnd: recordSpan,
    },
  ],
});

export const loggerProvider = new LoggerProvider({ processors: [{ ...nothingToDo, onEmit: recordLog }] });
