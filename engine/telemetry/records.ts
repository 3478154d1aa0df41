// Spans and log records as they are handed to a scope, and as the journal keeps them.
import type { Place } from "../flow/events.ts";
import type { Encoded } from "../values/encoded.ts";
import type { Json } from "../values/inspect.ts";

export type Attributes = Record<string, Json>;

/** A span of the OpenTelemetry SDK. It is written as it starts, and again, whole, as it ends. */
export interface SpanRecord {
  t: "span";
  at: number;
  id: string;
  parent: string | null;
  /** For an imported span whose format says so, whether its parent is in another process. */
  remoteParent?: boolean | undefined;
  name: string;
  /** OpenTelemetry's `SpanKind`. */
  kind: number;
  /** The instrumentation scope's name. */
  scope: string;
  /** For an imported span, its resource's `service.name`. */
  service?: string | undefined;
  /** The uid of the work whose code made it; null for the run's own. */
  owner: string | null;
  place?: Place | undefined;
  attributes: Attributes;
  end?: number | undefined;
  /** OpenTelemetry's `SpanStatus`: 0 unset, 1 ok, 2 error. */
  status?: { code: number; message?: string | undefined } | undefined;
  events?: { at: number; name: string; attributes: Attributes }[] | undefined;
  links?: { traceId: string; spanId: string }[] | undefined;
}

export interface LogRecord<V = Encoded> {
  t: "log";
  at: number;
  id: string;
  span: string | null;
  /** The event's name. */
  name: string | null;
  scope: string;
  severity?: number | undefined;
  attributes: Attributes;
  body?: V | undefined;
}
