import type { Attributes } from "../../store/journal/records.ts";
import { withPrompt } from "../../store/journal/shared-prompts.ts";
import type { SpanRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { MESSAGE_EVENTS } from "../../telemetry/conventions.ts";
import { STREAMED_TEXT } from "../../telemetry/gen-ai.ts";
import type { Usage } from "../../store/usage/usage.ts";
import { runSpan, workSpan } from "./work-spans.ts";
import type { Item } from "../timeline/item.ts";
import { preview, toJson } from "../../values/inspect.ts";
import { conversationOf, textOf, type Utterance } from "./conversation.ts";
import { usageUnder } from "./model-calls.ts";
import { spanEntry, type SpanEntry } from "./span-tree.ts";
import type { TracedRun } from "../timeline/traces.ts";
import type { Files } from "../../store/journal/files.ts";
import { logsOf } from "../../store/index/queries.ts";

const MAX_EVENTS = 200;
const BODY_CHARACTERS = 2000;

export type Facts = [name: string, text: string][];

export interface SpanDetail extends SpanEntry {
  parent: { id: string; name: string } | null;
  error: string | null;
  attributes: Facts;
  /** With its log records, in order. `at` is from the span's start. */
  events: { at: number; name: string; attributes: Facts }[];
  eventsLeftOut: number;
  conversation: Utterance[];
  /** What the model has said so far, or had said when its call was cut short. */
  streamed: string;
  /** Of the model calls in and under it; null when there is none. */
  usage: Usage | null;
}

export function spanDetail(workspace: Files, data: TracedRun, id: string): SpanDetail | null {
  const { run, tables, trace } = data;
  const item = trace.find(id);
  const span = item && spanOf(data, item);
  if (!item || !span) return null;
  const logs = logsOf(tables, span.id);
  const told = logs
    .filter(({ name }) => name !== STREAMED_TEXT)
    .map(({ body: stored, ...log }) => {
      const isMessage = stored !== undefined && MESSAGE_EVENTS.has(log.name);
      return { ...log, stored, body: isMessage ? toJson(readable(data, stored)) : undefined };
    });
  const attached = span.events ?? [];
  const { utterances: conversation, shown } = conversationOf(span.attributes, [attached, told]);
  const records = told
    .filter((log) => !shown.has(log))
    .map(({ at, name, attributes, stored: body }) => ({
      at,
      name: name ?? "log",
      attributes: {
        ...attributes,
        ...(body !== undefined && { body: preview(readable(data, body), BODY_CHARACTERS) }),
      },
    }));
  const events = [...attached.filter((event) => !shown.has(event)), ...records].sort((a, b) => a.at - b.at);
  const pieces = conversation.some(({ reply }) => reply) ? [] : logs;
  return {
    ...spanEntry(item, run.started),
    parent: item.parent ? { id: item.parent.id, name: item.parent.name } : null,
    error: item.state === "failed" ? (span.status?.message ?? null) : null,
    attributes: factsOf(span.attributes).filter(([name]) => !shown.has(name)),
    events: events
      .slice(0, MAX_EVENTS)
      .map(({ at, name, attributes }) => ({ at: at - span.at, name, attributes: factsOf(attributes) })),
    eventsLeftOut: Math.max(0, events.length - MAX_EVENTS),
    conversation,
    streamed: pieces.map(({ attributes }) => textOf(attributes[STREAMED_TEXT])).join(""),
    usage: usageUnder(workspace, trace, item),
  };
}

function spanOf({ run, tables, values }: TracedRun, { id, kind }: Item): SpanRow | undefined {
  if (kind === "span") {
    const span = tables.get("spans", id);
    return span && withPrompt(span, values);
  }
  if (kind === "run") return runSpan(run);
  const row = tables.get("work", id);
  return row && run.imported !== "trace" ? workSpan(run, row) : undefined;
}

function factsOf(attributes: Attributes): Facts {
  return Object.entries(attributes).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
}
