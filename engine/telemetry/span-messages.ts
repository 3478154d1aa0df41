// The messages of a span, from wherever its convention keeps them, in the form of `gen_ai.input.messages`.
import type { Json } from "../values/inspect.ts";
import { factOf, INSTRUCTIONS, MESSAGE_EVENTS, MESSAGE_LISTS, nameOf, type Side } from "./conventions.ts";
import type { Attributes } from "./records.ts";

/** A span's event, or a log record. */
export interface SpanEvent {
  name: string | null;
  attributes: Attributes;
  body?: Json | undefined;
}

type Fields = Record<string, Json | undefined>;

export interface Said {
  messages: Json[];
  /** The span's attributes, and its events, that they were read from. */
  sources: (string | SpanEvent)[];
}

/** Where the conventions keep the fields of a message, of a part of it, and of a tool call. */
const FIELDS = {
  role: ["message.role", "role"],
  content: ["message.content", "content", "prompt.text", "completion.text", "user"],
  reasoning: ["reasoning"],
  refusal: ["message.refusal", "refusal"],
  parts: ["message.contents"],
  partType: ["message_content.type", "type"],
  partText: ["message_content.text", "text"],
  calls: ["message.tool_calls", "tool_calls"],
  callName: ["tool_call.function.name", "function.name", "name"],
  callArguments: ["tool_call.function.arguments", "function.arguments", "arguments"],
  functionName: ["message.function_call_name", "function_call.name"],
  functionArguments: ["message.function_call_arguments_json", "function_call.arguments"],
};

/** JSON text that is nested deeper stays text, since printing it would overflow the stack. */
const MAX_DEPTH = 200;
const ROLES: Record<Side, string> = { input: "user", output: "assistant" };
const NOTHING: Said = { messages: [], sources: [] };

/**
 * One call may be told in attributes, in span events and in log records, so each side is read from the first of
 * them that has it. `channels` are the span's events and its log records, each in order.
 */
export function spanMessages(attributes: Attributes, channels: SpanEvent[][], side: Side): Said {
  const own = inAttributes(attributes, side);
  const accounts = [own, ...channels.map((events) => inEvents(events, side))];
  return accounts.find(({ messages }) => messages.length > 0) ?? own;
}

export function instructionsOf(attributes: Attributes): Json[] {
  return listIn(attributes[INSTRUCTIONS]);
}

export function fieldsOf(value: Json | undefined): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}

function inAttributes(attributes: Attributes, side: Side): Said {
  const whole = nameOf(attributes, `${side}Messages`);
  if (whole !== undefined) return { messages: listIn(attributes[whole]), sources: [whole] };
  // OpenInference gives a chain or an agent only the first message of its input.
  const operation = factOf(attributes, "operation");
  if (operation === "invoke_workflow" || operation === "invoke_agent") return NOTHING;
  for (const list of MESSAGE_LISTS[side]) {
    const items = itemsAt(attributes, [list]);
    if (items.length === 0) continue;
    const isItem = (name: string): boolean => name === list || indexIn(name, list) !== undefined;
    return {
      messages: items.map((item) => messageOf(item, ROLES[side])),
      sources: Object.keys(attributes).filter(isItem),
    };
  }
  return NOTHING;
}

function inEvents(events: SpanEvent[], side: Side): Said {
  const sources = events.filter(({ name }) => MESSAGE_EVENTS.get(name)?.side === side);
  const messages = sources.map(({ name, attributes, body }) => {
    const given = body ?? attributes["gen_ai.event.content"];
    const fields: Fields = { ...attributes, ...(given === undefined ? {} : recordOf(given)) };
    if (fields.message !== undefined) fields.message = recordOf(fields.message) as Json;
    return messageOf(fields, MESSAGE_EVENTS.get(name)?.role ?? ROLES[side]);
  });
  if (messages.length > 0) return { messages, sources };
  // One event may hold a whole side, in the attribute that a span would have.
  const accounts = events.map(({ attributes }) => inAttributes(attributes, side).messages);
  return { messages: accounts.find((some) => some.length > 0) ?? [], sources: [] };
}

function messageOf(fields: Fields, usualRole: string): Json {
  const given = valueAt(fields, FIELDS.role);
  const role = typeof given === "string" ? given : usualRole;
  const content = valueAt(fields, FIELDS.content);
  const said = (type: string, text: Json | undefined): Json[] =>
    text === undefined || text === "" ? [] : [{ type, content: text }];
  const call = (from: Fields, name: string[], args: string[]): Json => ({
    type: "tool_call",
    name: valueAt(from, name) ?? "",
    arguments: valueAt(from, args) ?? "",
  });
  const body =
    role === "tool" && content !== undefined
      ? [{ type: "tool_call_response", response: content }]
      : Array.isArray(content)
        ? content
        : said("text", content);
  const parts = [
    ...said("reasoning", valueAt(fields, FIELDS.reasoning)),
    ...body,
    ...itemsAt(fields, FIELDS.parts).map((part) => ({
      type: valueAt(part, FIELDS.partType) ?? "text",
      content: valueAt(part, FIELDS.partText) ?? (part as Json),
    })),
    ...said("refusal", valueAt(fields, FIELDS.refusal)),
    ...itemsAt(fields, FIELDS.calls).map((item) => call(item, FIELDS.callName, FIELDS.callArguments)),
    ...(valueAt(fields, FIELDS.functionName) === undefined
      ? []
      : [call(fields, FIELDS.functionName, FIELDS.functionArguments)]),
  ];
  return { role, parts };
}

/** A dotted name is one attribute's, or a path through nested values. */
function valueAt(fields: Fields, names: string[]): Json | undefined {
  const nested = (name: string): Json | undefined =>
    name.split(".").reduce<Json | undefined>((value, key) => fieldsOf(value)[key], fields as Json);
  return names.map((name) => fields[name] ?? nested(name)).find((value) => value != null);
}

/** A list that is one value, or is spread over attributes that hold its indices in their names. */
function itemsAt(fields: Fields, names: string[]): Fields[] {
  const whole = valueAt(fields, names);
  if (whole !== undefined)
    return listIn(whole).map((item) => (fieldsOf(item) === item ? item : { content: item }));
  const items = new Map<number, [string, Json | undefined][]>();
  for (const [key, value] of Object.entries(fields)) {
    const [index, rest = ""] = names.map((name) => indexIn(key, name)).find(Boolean) ?? [];
    if (index !== undefined && !items.get(index)?.push([rest, value])) items.set(index, [[rest, value]]);
  }
  return [...items].sort(([a], [b]) => a - b).map(([, entries]) => Object.fromEntries(entries));
}

function indexIn(key: string, list: string): [index: number, rest: string] | undefined {
  const found = key.startsWith(list) ? /^\.(\d+)\.(.+)$/s.exec(key.slice(list.length)) : null;
  return found ? [Number(found[1]), found[2] ?? ""] : undefined;
}

/** A span's event holds no nested value, so a message in it is JSON text. Other text is what was said. */
function recordOf(value: Json): Fields {
  const found = parsed(value);
  const fields = fieldsOf(found);
  const isMessage = ["role", "content", "message", "tool_calls"].some((key) => key in fields);
  return fields === value || isMessage ? fields : { content: value };
}

function listIn(value: Json | undefined): Json[] {
  return value == null ? [] : [parsed(value)].flat();
}

function parsed(value: Json): Json {
  try {
    const found = typeof value === "string" ? (JSON.parse(value) as Json) : value;
    return isDeeper(found, MAX_DEPTH) ? value : found;
  } catch {
    return value;
  }
}

function isDeeper(value: Json, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeper(child, levels - 1));
}
