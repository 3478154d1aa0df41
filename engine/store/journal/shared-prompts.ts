// Each call of a model in a conversation repeats all the messages before it. A long prompt is therefore stored as a
// list with a piece for each message, whose front is shared with the lists of the earlier calls.
import { GEN_AI } from "../../telemetry/gen-ai.ts";
import type { SpanRecord } from "../../telemetry/records.ts";
import type { Stored, ValueReader } from "./value-reader.ts";

const MAX_INLINE_PROMPT = 8192;

type Span = Pick<SpanRecord, "attributes">;

/** With a long prompt moved from its attributes to `value`. */
export function splitPrompt<T extends Span>(span: T): T & { value?: string[] } {
  const { [GEN_AI.inputMessages]: prompt, ...attributes } = span.attributes;
  if (typeof prompt !== "string" || prompt.length <= MAX_INLINE_PROMPT) return span;
  return { ...span, attributes, value: prompt.split(/(?="role")/) };
}

export function withPrompt<T extends Span & { value?: Stored }>(span: T, values: ValueReader): T {
  const { value, ...rest } = span;
  if (value === undefined) return span;
  const prompt = (values.get(value) as string[]).join("");
  return { ...(rest as T), attributes: { ...span.attributes, [GEN_AI.inputMessages]: prompt } };
}
