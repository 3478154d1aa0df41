import type { Attributes } from "../../store/journal/records.ts";
import { GEN_AI } from "../../telemetry/gen-ai.ts";
import type { Json } from "../../values/inspect.ts";

export interface Utterance {
  role: string;
  /** Whether the model said it in this call. */
  reply: boolean;
  /** `label` is null for plain text, and otherwise says what the part is, such as `calls simulate`. */
  parts: { label: string | null; text: string }[];
}

const INSTRUCTIONS = "gen_ai.system_instructions";

/** The attributes that a conversation shows. */
export const SPOKEN = new Set<string>([INSTRUCTIONS, GEN_AI.inputMessages, GEN_AI.outputMessages]);

/** Traces from elsewhere hold messages in many shapes. One that is not the convention's is shown as it is. */
export function conversationOf(attributes: Attributes): Utterance[] {
  const said = (name: string, role: string): Utterance[] =>
    listIn(attributes[name]).map((message) => {
      const { role: given, parts, content } = fieldsOf(message);
      return {
        role: typeof given === "string" ? given : role,
        reply: name === GEN_AI.outputMessages,
        parts: [parts ?? (given === undefined ? message : (content ?? message))].flat().map(partOf),
      };
    });
  return [
    ...said(INSTRUCTIONS, "system"),
    ...said(GEN_AI.inputMessages, "user"),
    ...said(GEN_AI.outputMessages, "assistant"),
  ];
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

function listIn(value: Json | undefined): Json[] {
  if (value == null) return [];
  try {
    return [typeof value === "string" ? (JSON.parse(value) as Json) : value].flat();
  } catch {
    return [value];
  }
}

export function fieldsOf(value: Json): Record<string, Json | undefined> {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}
