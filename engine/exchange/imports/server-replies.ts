// Takes traces out of what the APIs of Jaeger and Tempo wrap them in.
import { z } from "zod";
import { isJaegerTrace } from "./jaeger-json.ts";

const MAX_WARNING_CHARACTERS = 300;

const JaegerReply = z.object({
  data: z.array(z.custom(isJaegerTrace)).nullable(),
  errors: z.array(z.object({ msg: z.string() })).nullish(),
});
const Spans = z.looseObject({ resourceSpans: z.array(z.unknown()) });
const JaegerV3Reply = z.object({ result: Spans });
/** Also what Grafana downloads. */
const TempoReply = z.object({ batches: z.array(z.unknown()) });
const TempoV2Reply = z.object({
  trace: Spans.partial(),
  status: z.unknown().optional(),
  message: z.string().optional(),
});

/** Gives OTLP requests and Jaeger's traces, and any other document as it is. `warnings` gains what the server lacked. */
export function unwrap(document: unknown, warnings: string[]): unknown[] {
  const read = <T>(key: string, shape: z.ZodType<T>): T | undefined =>
    Object.hasOwn(Object(document) as object, key) ? shape.safeParse(document).data : undefined;
  const warn = (text: string): void =>
    void warnings.push(JSON.stringify(text.slice(0, MAX_WARNING_CHARACTERS)));

  const jaeger = read("data", JaegerReply);
  if (jaeger && (jaeger.data?.length || jaeger.errors !== undefined)) {
    if (jaeger.errors?.[0]) warn(jaeger.errors[0].msg);
    return jaeger.data ?? [];
  }
  const tempo = read("trace", TempoV2Reply);
  if (tempo) {
    if (tempo.status === "PARTIAL" || tempo.status === 1) warn(tempo.message ?? "PARTIAL");
    return [{ resourceSpans: [], ...tempo.trace }];
  }
  const batches = read("batches", TempoReply)?.batches;
  return [batches ? { resourceSpans: batches } : (read("result", JaegerV3Reply)?.result ?? document)];
}
