import type { Attributes } from "../../store/journal/records.ts";
import { factOf, INSTRUCTIONS, nameOf } from "../../telemetry/conventions.ts";
import { fieldsOf, instructionsOf, spanMessages, type SpanEvent } from "../../telemetry/span-messages.ts";
import type { Json } from "../../values/inspect.ts";

export interface Utterance {
  role: string;
  /** Whether the model said it in this call. */
  reply: boolean;
  /** `label` is null for plain text, and otherwise says what the part is, such as `calls simulate`. */
  parts: { label: string | null; text: string }[];
}

export interface Conversation {
  utterances: Utterance[];
  /** The attributes and events that it shows, which need not be listed too. */
  shown: Set<string | SpanEvent>;
}

/** Traces from elsewhere hold messages in many shapes. One that is in no convention's is shown as it is. */
export function conversationOf(attributes: Attributes, channels: SpanEvent[][] = []): Conversation {
  if (factOf(attributes, "operation") === "execute_tool") return toolUse(attributes);
  const said = (messages: Json[], role: string, reply = false): Utterance[] =>
    messages.map((message) => {
      const { role: given, parts, content } = fieldsOf(message);
      return {
        role: typeof given === "string" ? given : role,
        reply,
        parts: [parts ?? (given === undefined ? message : (content ?? message))].flat().map(partOf),
      };
    });
  const input = spanMessages(attributes, channels, "input");
  const output = spanMessages(attributes, channels, "output");
  const asked = said(input.messages, "user");
  const words = ({ parts }: Utterance): string => parts.map(({ text }) => text).join("");
  const instructions = said(instructionsOf(attributes), "system").filter(
    (one) => !asked.some((other) => other.role === "system" && words(other) === words(one)),
  );
  return {
    utterances: [...instructions, ...asked, ...said(output.messages, "assistant", true)],
    shown: new Set([INSTRUCTIONS, ...input.sources, ...output.sources]),
  };
}

function toolUse(attributes: Attributes): Conversation {
  const [args, result] = [nameOf(attributes, "toolArguments"), nameOf(attributes, "toolResult")];
  const part = (name: string | undefined, label: string): Utterance["parts"] =>
    name === undefined ? [] : [{ label, text: textOf(attributes[name]) }];
  const parts = [...part(args, "arguments"), ...part(result, "result")];
  const role = `tool ${textOf(factOf(attributes, "toolName"))}`.trim();
  return {
    utterances: parts.length > 0 ? [{ role, reply: false, parts }] : [],
    shown: new Set([args ?? [], result ?? []].flat()),
  };
}

export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

function partOf(part: Json): Utterance["parts"][number] {
  const { type, content, text, name, arguments: args, response, modality } = fieldsOf(part);
  if (type === "tool_call") return { label: `calls ${textOf(name)}`, text: textOf(args) };
  if (type === "tool_call_response") return { label: "result", text: textOf(response) };
  if (type === "blob") return { label: `${textOf(modality)}, not recorded`, text: "" };
  const label = typeof type === "string" && type !== "text" ? type : null;
  return { label, text: textOf(content ?? text ?? part) };
}
