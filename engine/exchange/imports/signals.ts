// Spans and log records from elsewhere, in one form whatever format brought them.
import { hash } from "node:crypto";
import { z } from "zod";
import type { Attributes, LogRecord, SpanRecord } from "../../store/journal/records.ts";
import type { Json } from "../../values/inspect.ts";
import { formatPath, type PathPart } from "../../values/path.ts";

export type ForeignSpan = Omit<SpanRecord, "owner" | "place">;
export type ForeignLog = LogRecord<Json>;

export interface Signal {
  traceId: string;
  record: ForeignSpan | ForeignLog;
}

/** What a document held. `refused` says what is wrong with each span or record that could not be read. */
export interface Reading {
  signals: Signal[];
  refused: string[];
  /** Log records that belong to no trace, and so to no run. */
  traceless: number;
}

/** A list that is absent or null is empty. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** Null for an id that is empty or all zeros. Base64 is told from hex by its padding. */
export function idOf(bytes: number): z.ZodType<string | null> {
  const base64 = new RegExp(`^[\\w+/-]{${Math.ceil((bytes * 4) / 3)}}={${3 - (bytes % 3)}}$`);
  return z
    .union([z.string(), z.instanceof(Uint8Array)], `must be ${bytes * 2} hex digits in quotes`)
    .nullish()
    .transform((given, context) => {
      const raw =
        typeof given === "string" && base64.test(given) ? Buffer.from(given, "base64") : (given ?? "");
      const hex =
        typeof raw === "string" ? raw.toLowerCase().replace(/^0x/, "") : Buffer.from(raw).toString("hex");
      if (/^0*$/.test(hex)) return null;
      if (hex.length === bytes * 2 && /^[\da-f]+$/.test(hex)) return hex;
      context.addIssue(`"${hex.slice(0, 40)}" is not ${bytes * 2} hex digits`);
      return z.NEVER;
    });
}

export function requiredId(bytes: number): z.ZodType<string> {
  return idOf(bytes).pipe(z.string("is missing or all zeros"));
}

/** For where Jaeger and Grafana leave out an id's leading zeros. */
export function padded<T>(bytes: number, id: (bytes: number) => z.ZodType<T>): z.ZodType<T> {
  const pad = (given: unknown): unknown =>
    typeof given === "string" && /^[\da-f]+$/i.test(given) ? given.padStart(bytes * 2, "0") : given;
  return z.preprocess(pad, id(bytes));
}

/** The journal keeps microseconds. This rounds as Python's `to_json()` does, so its files and its requests agree. */
export function millisecondsOf(nanoseconds: number): number {
  const seconds = nanoseconds / 1e9;
  const whole = Math.floor(seconds);
  const micro = (seconds - whole) * 1e6;
  const rounded = micro % 1 === 0.5 ? 2 * Math.round(micro / 2) : Math.round(micro);
  return (whole * 1e6 + rounded) / 1000;
}

/** With sorted keys, so that the order in a file does not matter. What JSON has no number for is text. */
export function plain(value: unknown): Json {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : String(value);
  if (typeof value !== "object" || value === null) return (value ?? null) as Json;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, child]) => [key, plain(child)]));
}

/** A span that ends before it starts was timed by a clock that was set back. */
export function spanRecord(span: Omit<ForeignSpan, "t">): ForeignSpan {
  const { at, id, parent, name, kind, scope, service, attributes, end, status, events, links } = span;
  const ended = end === undefined ? undefined : Math.max(at, end);
  return {
    t: "span",
    at,
    id,
    parent,
    remoteParent: parent === null ? undefined : span.remoteParent,
    name,
    kind,
    scope,
    service,
    attributes,
    end: ended,
    status,
    events,
    links,
  };
}

/** A log record has no id of its own, so it is known by what it says and when. */
export function logRecord(log: Omit<ForeignLog, "t" | "id">): ForeignLog {
  const { at, span, scope, severity, attributes, body } = log;
  const older = attributes["event.name"];
  const name = log.name || (typeof older === "string" ? older : null);
  const id = hash("sha256", JSON.stringify([at, span, name, severity, attributes, body])).slice(0, 16);
  return { t: "log", at, id, span, name, scope, severity, attributes, body };
}

export function serviceOf(resource: Attributes | undefined): string | undefined {
  const name = resource?.["service.name"];
  return typeof name === "string" &&
    name !== "" &&
    !/^(unknown_service|OTLPResourceNoServiceName$)/.test(name)
    ? name
    : undefined;
}

export function complaint(what: string, { issues: [issue] }: z.ZodError): string {
  const field = formatPath("", (issue?.path ?? []) as PathPart[]);
  return `${what}${field ? `, ${field}` : ""}: ${issue?.message}`;
}
