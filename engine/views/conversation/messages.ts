// The `messages` of a graph's state, in one form: LangChain's classes in either language, OpenAI's objects, or pairs.
import { fieldsOf } from "../../telemetry/span-messages.ts";
import type { Encoded } from "../../values/encoded.ts";
import { toJson, type Json } from "../../values/inspect.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";
import { textOf } from "../spans/conversation.ts";

export interface Message {
  /** `user`, `assistant`, `tool`, `system`, or whatever else the message says. */
  role: string;
  name: string | null;
  text: string;
  /** What is no part of its text, such as reasoning or an image. */
  others: { label: string; text: string }[];
  calls: { id: string | null; name: string; args: string }[];
  /** For a tool's message, the id of its call. */
  answers: string | null;
  failed: boolean;
}

const ROLES = new Map([
  ["human", "user"],
  ["ai", "assistant"],
  ["function", "tool"],
  ["developer", "system"],
]);
/** These repeat the message's `tool_calls`. */
const CALL_PARTS = /^(tool_use|tool_call|function_call|tool_call_chunk|input_json_delta)$/;

const textOrNull = (value: Json | undefined): string | null => (typeof value === "string" ? value : null);

/** The items of an unshared state's `messages`. Null if it has no such list. */
export function messageNodes(state: Encoded): Encoded[] | null {
  const shape = shapeOf(state);
  const found = shape.kind === "record" ? childrenOf(shape).find(([key]) => key === "messages") : undefined;
  const list = found && shapeOf(found[1]);
  return list?.kind === "list" ? childrenOf(list).map(([, node]) => node) : null;
}

/** Null for what is no message. */
export function messageOf(node: Encoded): Message | null {
  const json = toJson(node);
  const [pairRole, pairContent] = Array.isArray(json) && json.length === 2 ? json : [];
  const fields = pairRole === undefined ? fieldsOf(json) : { role: pairRole, content: pairContent };
  const said = textOrNull(fields.role ?? fields.class ?? fields.type)
    ?.replace(/Message(Chunk)?$/, "")
    .toLowerCase();
  if (!said || (fields.content === undefined && fields.tool_calls === undefined)) return null;
  const message: Message = {
    role: ROLES.get(said) ?? said,
    name: textOrNull(fields.name),
    text: "",
    others: [],
    calls: [fields.tool_calls ?? [], fields.invalid_tool_calls ?? []].flat().map(callOf),
    answers: textOrNull(fields.tool_call_id),
    failed: fields.status === "error",
  };
  const reasoning = textOrNull(fieldsOf(fields.additional_kwargs ?? null).reasoning_content);
  if (reasoning) message.others.push({ label: "reasoning", text: reasoning });
  for (const part of [fields.content ?? []].flat()) addPart(message, part);
  return message;
}

/** For an item of `messages` that has no role. */
export function plainMessage(text: string): Message {
  return { role: "message", name: null, text, others: [], calls: [], answers: null, failed: false };
}

/** What the graph has said since the user last spoke. Null if that is nothing. */
export function replyIn(state: Encoded): string | null {
  for (const node of messageNodes(state)?.toReversed() ?? []) {
    const message = messageOf(node);
    if (!message || message.role === "user") break;
    if (message.text !== "") return message.text;
  }
  return null;
}

function addPart(message: Message, part: Json): void {
  const { type, text, thinking, reasoning } = fieldsOf(part);
  const plain = textOrNull(part) ?? textOrNull(text);
  if (plain !== null) message.text += plain;
  else if (typeof type !== "string") message.text += textOf(part);
  else if (/^(thinking|reasoning)$/.test(type))
    message.others.push({ label: "reasoning", text: textOf(thinking ?? reasoning ?? "") });
  else if (!CALL_PARTS.test(type)) message.others.push({ label: type.replace(/_url$/, ""), text: "" });
}

function callOf(call: Json): Message["calls"][number] {
  const { id, function: inner, ...own } = fieldsOf(call);
  const { name, args, arguments: given } = { ...own, ...fieldsOf(inner ?? null) };
  return { id: textOrNull(id), name: textOf(name), args: textOf(args ?? given) };
}
