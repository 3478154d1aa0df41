// What spans call a model's tokens, messages and tools, in each convention that instrumentations follow.
//
// Spans are kept as they came, and read through this one table. It also says what is content, so that nothing is
// shown as a prompt which the sender would not withhold.
import type { Json } from "../values/inspect.ts";
import { GEN_AI, STREAMED_TEXT } from "./gen-ai.ts";
import type { Attributes } from "./records.ts";

type Fact = keyof typeof GEN_AI;

interface Convention {
  /** The attributes that may hold each fact. The first that a span has is read. */
  names: Partial<Record<Fact, string[]>>;
  /** Its words for OpenTelemetry's operations. */
  operations?: Record<string, string>;
  /** Lists of messages that are spread over attributes, as `NAME.0.role` and `NAME.0.content`. */
  lists?: { input: string[]; output: string[] };
  /** The events that each hold one message, with its role. */
  events?: { input: Record<string, string>; output: Record<string, string> };
  /** Content beside the messages and a tool's values. Each name also stands for those under it. */
  content: string[];
  /** The events beside the messages that are content as a whole. */
  contentEvents?: string[];
}

export const INSTRUCTIONS = "gen_ai.system_instructions";

const OPENTELEMETRY: Convention = {
  names: Object.fromEntries(Object.entries(GEN_AI).map(([fact, name]) => [fact, [name]])),
  content: [
    INSTRUCTIONS,
    "gen_ai.tool.definitions",
    "gen_ai.retrieval.query.text",
    "gen_ai.retrieval.documents",
    STREAMED_TEXT,
    "flowgentic.accept.value",
  ],
};

const EARLIER_OPENTELEMETRY: Convention = {
  names: {
    provider: ["gen_ai.system"],
    inputTokens: ["gen_ai.usage.prompt_tokens", "prompt_tokens"],
    outputTokens: ["gen_ai.usage.completion_tokens", "completion_tokens"],
    inputMessages: ["gen_ai.prompt"],
    outputMessages: ["gen_ai.completion"],
  },
  events: {
    input: {
      "gen_ai.system.message": "system",
      "gen_ai.developer.message": "developer",
      "gen_ai.user.message": "user",
      "gen_ai.assistant.message": "assistant",
      "gen_ai.tool.message": "tool",
    },
    output: { "gen_ai.choice": "assistant" },
  },
  content: ["gen_ai.event.content"],
};

const OPENINFERENCE: Convention = {
  names: {
    operation: ["openinference.span.kind"],
    provider: ["llm.provider", "llm.system"],
    requestModel: ["llm.request.model_name"],
    responseModel: ["llm.response.model_name", "llm.model_name", "embedding.model_name"],
    inputTokens: ["llm.token_count.prompt"],
    outputTokens: ["llm.token_count.completion"],
    cachedTokens: ["llm.token_count.prompt_details.cache_read"],
    reasoningTokens: ["llm.token_count.completion_details.reasoning"],
    toolName: ["tool.name"],
    toolArguments: ["input.value"],
    toolResult: ["output.value"],
  },
  operations: {
    LLM: "chat",
    EMBEDDING: "embeddings",
    TOOL: "execute_tool",
    AGENT: "invoke_agent",
    CHAIN: "invoke_workflow",
    RETRIEVER: "retrieval",
  },
  lists: { input: ["llm.input_messages", "llm.prompts"], output: ["llm.output_messages", "llm.choices"] },
  content: [
    ...["input", "output"].flatMap((side) => [`${side}.documents`, `${side}.images`]),
    ...["function_call", "invocation_parameters", "prompt_template", "tools"].map((name) => `llm.${name}`),
    ...["query", "input_documents", "output_documents"].map((name) => `reranker.${name}`),
    "embedding.embeddings",
    "retrieval.documents",
    "tool.parameters",
  ],
};

const OPENLLMETRY: Convention = {
  names: {
    operation: ["llm.request.type", "traceloop.span.kind"],
    cachedTokens: ["gen_ai.usage.cache_read_input_tokens"],
    reasoningTokens: ["gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens"],
    toolName: ["traceloop.entity.name"],
    toolArguments: ["traceloop.entity.input"],
    toolResult: ["traceloop.entity.output"],
  },
  operations: { completion: "text_completion", embedding: "embeddings", tool: "execute_tool" },
  lists: { input: ["gen_ai.prompt"], output: ["gen_ai.completion"] },
  content: [
    "gen_ai.task.input",
    "gen_ai.task.output",
    "gen_ai.request.structured_output_schema",
    "llm.request.functions",
    "traceloop.prompt.template",
    "traceloop.prompt.template_variables",
    "mcp.request.argument",
    "mcp.response.value",
  ],
  contentEvents: [
    "gen_ai.content.completion.chunk",
    "llm.content.completion.chunk",
    ...["query", "search"].flatMap((verb) => [`db.${verb}.embeddings`, `db.${verb}.result`]),
  ],
};

const CONVENTIONS = [OPENTELEMETRY, EARLIER_OPENTELEMETRY, OPENINFERENCE, OPENLLMETRY];

/** OpenTelemetry's names for the providers that LangChain and the other conventions call otherwise. */
const PROVIDERS = new Map([
  ["azure", "azure.ai.openai"],
  ["az.ai.openai", "azure.ai.openai"],
  ["amazon_bedrock", "aws.bedrock"],
  ["google_genai", "gcp.gen_ai"],
  ["google_vertexai", "gcp.vertex_ai"],
  ["mistral", "mistral_ai"],
  ["mistralai", "mistral_ai"],
  ["xai", "x_ai"],
]);

const FACTS = Object.keys(GEN_AI) as Fact[];
const NAMES = new Map(FACTS.map((fact) => [fact, CONVENTIONS.flatMap(({ names }) => names[fact] ?? [])]));
const OPERATIONS = new Map(CONVENTIONS.flatMap(({ operations = {} }) => Object.entries(operations)));
const CONTENT_FACTS: Fact[] = ["inputMessages", "outputMessages", "toolArguments", "toolResult"];
const USAGE_FACTS = FACTS.filter((fact) => /^operation$|^responseId$|(Model|Tokens)$/.test(fact));

export type Side = "input" | "output";

export const MESSAGE_LISTS: Record<Side, string[]> = {
  input: CONVENTIONS.flatMap(({ lists }) => lists?.input ?? []),
  output: CONVENTIONS.flatMap(({ lists }) => lists?.output ?? []),
};

/** By the event's name. */
export const MESSAGE_EVENTS = new Map<string | null, { side: Side; role: string }>(
  CONVENTIONS.flatMap(({ events }) =>
    (["input", "output"] as const).flatMap((side) =>
      Object.entries(events?.[side] ?? {}).map(([name, role]) => [name, { side, role }] as const),
    ),
  ),
);

const contentNames = [
  ...CONTENT_FACTS.flatMap((fact) => NAMES.get(fact) ?? []),
  ...Object.values(MESSAGE_LISTS).flat(),
  ...CONVENTIONS.flatMap(({ content }) => content),
];

/** The attributes that hold prompts, answers and values, which stay on the machine unless the user says otherwise. */
export const CONTENT = new RegExp(`^(${contentNames.join("|").replaceAll(".", "\\.")})(\\.|$)`);

/** The span events and log records that stay with them. */
export const CONTENT_EVENTS = new Set([
  ...MESSAGE_EVENTS.keys(),
  ...CONVENTIONS.flatMap(({ contentEvents = [] }) => contentEvents),
]);

/** The attribute in which a span has a fact. */
export function nameOf(attributes: Attributes, fact: Fact): string | undefined {
  return NAMES.get(fact)?.find((name) => attributes[name] != null);
}

/** A fact in OpenTelemetry's words, whichever convention the span follows. */
export function factOf(attributes: Attributes, fact: Fact): Json | undefined {
  const name = nameOf(attributes, fact);
  const value = name === undefined ? undefined : attributes[name];
  if (typeof value !== "string") return value;
  if (fact === "operation") return OPERATIONS.get(value) ?? value;
  return fact === "provider" ? providerName(value) : value;
}

export function providerName(given: string): string {
  return PROVIDERS.get(given.toLowerCase()) ?? given;
}

/** As much of a span as usage is summed from, under OpenTelemetry's names. */
export function usageAttributes(attributes: Attributes): Attributes {
  const found: Attributes = {};
  for (const fact of USAGE_FACTS) {
    const value = factOf(attributes, fact);
    if (value !== undefined) found[GEN_AI[fact]] = value;
  }
  return found;
}
