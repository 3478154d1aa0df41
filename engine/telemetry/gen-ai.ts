/** The names in OpenTelemetry's conventions for generative AI that we write or read. */
export const GEN_AI = {
  operation: "gen_ai.operation.name",
  provider: "gen_ai.provider.name",
  requestModel: "gen_ai.request.model",
  responseModel: "gen_ai.response.model",
  responseId: "gen_ai.response.id",
  temperature: "gen_ai.request.temperature",
  maxTokens: "gen_ai.request.max_tokens",
  finishReasons: "gen_ai.response.finish_reasons",
  inputMessages: "gen_ai.input.messages",
  outputMessages: "gen_ai.output.messages",
  inputTokens: "gen_ai.usage.input_tokens",
  outputTokens: "gen_ai.usage.output_tokens",
  cachedTokens: "gen_ai.usage.cache_read.input_tokens",
  reasoningTokens: "gen_ai.usage.reasoning.output_tokens",
  toolName: "gen_ai.tool.name",
  toolCallId: "gen_ai.tool.call.id",
  toolArguments: "gen_ai.tool.call.arguments",
  toolResult: "gen_ai.tool.call.result",
} as const;

/** A log record on a `chat` span that is still open. Its attribute of the same name holds the next piece of text. */
export const STREAMED_TEXT = "flowscope.chat.text";

export type MessagePart =
  | { type: "text" | "reasoning" | "refusal"; content: string }
  | { type: "tool_call"; id?: string | undefined; name: string; arguments: unknown }
  | { type: "tool_call_response"; id?: string | undefined; response: unknown }
  /** An image or a file. Its bytes are left out. */
  | { type: "blob"; modality: string };

/** The attributes for input and output messages each hold an array of these, as JSON text. */
export interface ChatMessage {
  role: string;
  parts: MessagePart[];
  finish_reason?: string | undefined;
}
