// LangChain's messages in the terms of the GenAI conventions. By shape, since they come from any copy of LangChain.
import type { Attributes } from "./records.ts";
import { GEN_AI, type ChatMessage, type MessagePart } from "./gen-ai.ts";

interface OpenAiUsage {
  prompt_tokens?: unknown;
  completion_tokens?: unknown;
}

export interface Message {
  type?: string;
  role?: string;
  id?: string;
  content?: string | { type?: string; text?: string; reasoning?: string; thinking?: string }[];
  tool_call_id?: string;
  tool_calls?: { id?: string; name: string; args: unknown }[];
  invalid_tool_calls?: { id?: string; name?: string; args?: string }[];
  additional_kwargs?: {
    reasoning_content?: string;
    refusal?: string;
    __raw_response?: { choices?: { message?: { refusal?: string } }[] };
  };
  response_metadata?: Record<string, unknown> & { usage?: OpenAiUsage };
  usage_metadata?: {
    input_tokens?: number;
    output_tokens?: number;
    input_token_details?: { cache_read?: number };
    output_token_details?: { reasoning?: number };
  };
}

export interface Generation {
  text?: string;
  message?: Message;
  generationInfo?: Record<string, unknown>;
}

export interface ModelResult {
  generations: (Generation | undefined)[][];
  llmOutput?: { tokenUsage?: { promptTokens?: number; completionTokens?: number } };
}

const ROLES: Record<string, string> = { human: "user", ai: "assistant" };

export function chatMessage(message: Message): ChatMessage {
  const { type = "ai", content = "", additional_kwargs: extra } = message;
  const role = message.role ?? ROLES[type] ?? type;
  if (type === "tool")
    return { role, parts: [{ type: "tool_call_response", id: message.tool_call_id, response: content }] };
  const said = (kind: "text" | "reasoning" | "refusal", text: string | undefined): MessagePart[] =>
    text ? [{ type: kind, content: text }] : [];
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const calls = [...(message.tool_calls ?? []), ...(message.invalid_tool_calls ?? [])];
  const parts = [
    ...said("reasoning", extra?.reasoning_content),
    ...blocks.flatMap(({ type: kind = "text", text, reasoning, thinking }): MessagePart[] => {
      if (/image|audio|video|file/.test(kind)) return [{ type: "blob", modality: kind.replace(/_url$/, "") }];
      return [...said("reasoning", reasoning ?? thinking), ...said("text", text)];
    }),
    ...said("refusal", extra?.refusal ?? extra?.__raw_response?.choices?.[0]?.message?.refusal),
    ...calls.map(({ id, name = "", args }): MessagePart => ({
      type: "tool_call",
      id,
      name,
      arguments: args,
    })),
  ];
  return { role, parts };
}

/** What is known of a call once it has been answered. */
export function answerAttributes({ generations, llmOutput }: ModelResult): Attributes {
  const choices = (generations[0] ?? []).flatMap((choice) => choice ?? []);
  const said = choices.map(({ text, message = { content: text }, generationInfo }) => {
    const about = { ...generationInfo, ...message.response_metadata };
    const reason = about.finish_reason ?? about.done_reason ?? about.stop_reason;
    return { ...chatMessage(message), finish_reason: typeof reason === "string" ? reason : undefined };
  });
  const { id, response_metadata: about = {}, usage_metadata: usage } = choices[0]?.message ?? {};
  const [input, output] = reportedCounts(choices[0]?.message, llmOutput);
  const found = {
    [GEN_AI.outputMessages]: JSON.stringify(said),
    [GEN_AI.finishReasons]: said.flatMap(({ finish_reason: reason }) => reason ?? []),
    [GEN_AI.responseModel]: about.model_name ?? about.model,
    // LangChain makes up an id where the provider gave none.
    [GEN_AI.responseId]: /^(lc_)?run-/.test(id ?? "") ? undefined : id,
    [GEN_AI.inputTokens]: input,
    [GEN_AI.outputTokens]: output,
    [GEN_AI.cachedTokens]: usage?.input_token_details?.cache_read,
    [GEN_AI.reasoningTokens]: usage?.output_token_details?.reasoning,
  };
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value != null)) as Attributes;
}

/** The provider's own figures come first: some clients write 0 for a count that was absent, and some drop a real 0. */
function reportedCounts(message: Message | undefined, llmOutput: ModelResult["llmOutput"]): unknown[] {
  const { response_metadata: about = {}, usage_metadata: usage } = message ?? {};
  if (about.model_provider === "ollama") return [about.prompt_eval_count, about.eval_count];
  const raw = [about.usage?.prompt_tokens, about.usage?.completion_tokens];
  // In a stream they are summed over the pieces that repeat them, and only the client's figures are the last ones.
  if (raw.some((count) => typeof count === "number"))
    return [usage?.input_tokens || raw[0], usage?.output_tokens || raw[1]];
  const { promptTokens, completionTokens } = llmOutput?.tokenUsage ?? {};
  const counts = usage ? [usage.input_tokens, usage.output_tokens] : [promptTokens, completionTokens];
  return counts.some(Boolean) ? counts : [];
}
