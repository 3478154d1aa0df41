import { hash, randomBytes } from "node:crypto";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { now } from "../system/clock.ts";
import { asyncContext } from "../flow/async-context.ts";
import { describe } from "../flow/future.ts";
import type { Scope } from "../flow/scope.ts";
import { spanIdOf } from "../flow/uid.ts";
import type { Attributes, LogRecord, SpanRecord } from "./records.ts";
import { without } from "../values/state-updates.ts";
import { unshare } from "../values/encoded.ts";
import { toJson } from "../values/inspect.ts";
import { CONTENT, GEN_AI, STREAMED_TEXT, type ChatMessage } from "./gen-ai.ts";
import { inNodeOf, UNTRACKED_METADATA } from "./langchain-hook.ts";
import { answerAttributes, chatMessage, type Message, type ModelResult } from "./langchain-messages.ts";
import { hideSecretsIn, secretHider } from "./secrets.ts";

const STREAM_EVERY_MS = 50;
const MAX_TOOL_TEXT = 100_000;

interface Call {
  scope: Scope;
  span: Omit<SpanRecord, "owner">;
  /** The span that was active as the call began. */
  around: string;
  /** The keys that its graph never records. */
  untracked: string[];
  text: string;
  /** How much of `text` is in the journal. */
  shown: number;
  timer?: NodeJS.Timeout | undefined;
}

type Serialized = { name?: string; id?: string[] };
type ModelStart = [
  id: string,
  parent?: string,
  extra?: { invocation_params?: { model?: string } },
  tags?: string[],
  metadata?: Record<string, unknown>,
];

/** By LangChain's id for each. */
const calls = new Map<string, Call>();
/** The tool that each open chain runs in, for those that run in one. */
const toolsOfChains = new Map<string, Call>();

const toolAt = (id = ""): Call | undefined => calls.get(id) ?? toolsOfChains.get(id);
const freshId = (): string => randomBytes(8).toString("hex");

/** A LangChain callback handler that records each call of a model or a tool as a span of the work that makes it. */
export const spanHandler = {
  name: "flowscope_spans",
  // Handlers that are not awaited are called later, from a queue, and so outside the work's async context.
  awaitHandlers: true,
  copy: (): unknown => spanHandler,
  get ignoreChain(): boolean {
    return calls.size + toolsOfChains.size === 0;
  },

  handleChatModelStart(model: Serialized, [messages = []]: Message[][], ...rest: ModelStart): void {
    startModel("chat", model, messages, rest);
  },
  handleLLMStart(model: Serialized, prompts: string[], ...rest: ModelStart): void {
    startModel(
      "text_completion",
      model,
      prompts.map((content) => ({ type: "human", content })),
      rest,
    );
  },
  handleLLMNewToken(token: string, _index: unknown, id: string): void {
    const call = calls.get(id);
    if (!call || !token) return;
    call.text += token;
    if (!call.timer) showText(call);
  },
  handleLLMEnd: (result: ModelResult, id: string): void => end(id, answerAttributes(result)),
  handleLLMError(error: unknown, id: string): void {
    const content = calls.get(id)?.text;
    const partial: ChatMessage[] = [{ role: "assistant", parts: [{ type: "text", content: content ?? "" }] }];
    fail(id, error, content ? { [GEN_AI.outputMessages]: JSON.stringify(partial) } : {});
  },

  handleToolStart(tool: Serialized, input: string, id: string, parent?: string, ...rest: unknown[]): void {
    const [, about, runName, callId] = rest as [unknown, unknown, string?, string?];
    const name = runName ?? tool.name ?? tool.id?.at(-1) ?? "tool";
    // Replay calls a tool again, and what it records then replaces the first.
    const stable = inNodeOf(about, () => asyncContext.getStore()?.scope.stableId(`tool ${name}`));
    start(id, parent, about, {
      id: stable === undefined ? freshId() : hash("sha256", stable).slice(0, 16),
      name: `execute_tool ${name}`,
      kind: SpanKind.INTERNAL,
      attributes: {
        [GEN_AI.operation]: "execute_tool",
        [GEN_AI.toolName]: name,
        [GEN_AI.toolArguments]: toolText(input),
        ...(callId === undefined ? {} : { [GEN_AI.toolCallId]: callId }),
      },
    });
  },
  handleToolEnd(output: unknown, id: string): void {
    const message = output as Message | undefined;
    const isCommand = (Object(output) as { lg_name?: string }).lg_name === "Command";
    const shown = isCommand ? without(output, calls.get(id)?.untracked ?? []) : output;
    end(id, {
      [GEN_AI.toolResult]: toolText(message?.tool_call_id === undefined ? shown : message.content),
    });
  },
  handleToolError: (error: unknown, id: string): void => fail(id, error, {}),

  handleChainStart(_chain: unknown, _inputs: unknown, id: string, parent?: string): void {
    const tool = toolAt(parent);
    if (tool) toolsOfChains.set(id, tool);
  },
  handleChainEnd: (_outputs: unknown, id: string): void => void toolsOfChains.delete(id),
  handleChainError: (_error: unknown, id: string): void => void toolsOfChains.delete(id),
};

function startModel(operation: string, client: Serialized, messages: Message[], rest: ModelStart): void {
  const [id, parent, extra, , about = {}] = rest;
  const model =
    (about.ls_model_name as string | undefined) ?? extra?.invocation_params?.model ?? client.id?.at(-1);
  const known = {
    [GEN_AI.operation]: operation,
    [GEN_AI.provider]: about.ls_provider,
    [GEN_AI.requestModel]: model,
    [GEN_AI.temperature]: about.ls_temperature,
    [GEN_AI.maxTokens]: about.ls_max_tokens,
    [GEN_AI.inputMessages]: JSON.stringify(messages.map(chatMessage)),
  };
  // Never a stable id: a call that replay makes again is paid for again.
  start(id, parent, about, {
    id: freshId(),
    name: `${operation} ${model}`,
    kind: SpanKind.CLIENT,
    attributes: Object.fromEntries(Object.entries(known).filter(([, value]) => value != null)) as Attributes,
  });
}

function start(
  id: string,
  parent: string | undefined,
  metadata: unknown,
  given: Pick<SpanRecord, "id" | "name" | "kind" | "attributes">,
): void {
  const ambient = asyncContext.getStore();
  if (!ambient) return;
  const { scope } = ambient;
  const around = ambient.trace?.span ?? spanIdOf(scope.run.spanPrefix, scope.uid);
  // A callback cannot make its span the active one. So a tool's span is the parent unless its code has entered another.
  const tool = toolAt(parent);
  const span: Call["span"] = {
    t: "span",
    at: now(),
    ...given,
    parent: tool?.around === around ? tool.span.id : around,
    scope: "flowscope.langchain",
    attributes: withoutSecrets(given.attributes),
  };
  const untracked = (Object(metadata) as Record<string, string[]>)[UNTRACKED_METADATA] ?? [];
  calls.set(id, { scope, span, around, untracked, text: "", shown: 0 });
  inNodeOf(metadata, () => scope.note(span));
}

/** The first piece goes at once, and the others gather. */
function showText(call: Call): void {
  call.timer = undefined;
  if (call.shown === call.text.length) return;
  const log: LogRecord = {
    t: "log",
    at: now(),
    id: freshId(),
    span: call.span.id,
    name: STREAMED_TEXT,
    scope: call.span.scope,
    attributes: withoutSecrets({ [STREAMED_TEXT]: call.text.slice(call.shown) }),
  };
  call.shown = call.text.length;
  call.scope.note(log);
  call.timer = setTimeout(() => showText(call), STREAM_EVERY_MS).unref();
}

function end(
  id: string,
  more: Attributes,
  status: SpanRecord["status"] = { code: SpanStatusCode.UNSET },
): void {
  const call = calls.get(id);
  if (!call) return;
  calls.delete(id);
  clearTimeout(call.timer);
  const attributes = { ...call.span.attributes, ...withoutSecrets(more) };
  const ended: Call["span"] = { ...call.span, attributes, end: now(), status };
  call.scope.note(ended);
}

function fail(id: string, error: unknown, more: Attributes): void {
  hideSecretsIn(error);
  const {
    name = "Error",
    message = String(error),
    is_bubble_up: controlFlow,
  } = Object(error) as Partial<Error> & { is_bubble_up?: boolean };
  // Neither a cancellation nor a graph's question is an error.
  if (name.endsWith("AbortError") || controlFlow) return end(id, more);
  end(id, { ...more, "error.type": name }, { code: SpanStatusCode.ERROR, message });
}

function toolText(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(toJson(unshare(describe(value))));
  const more = text.length - MAX_TOOL_TEXT;
  return more > 0 ? `${text.slice(0, MAX_TOOL_TEXT)}… (${more} more characters)` : text;
}

function withoutSecrets(attributes: Attributes): Attributes {
  const hide = secretHider();
  return Object.fromEntries(
    Object.entries(attributes).map(([key, value]) => [
      key,
      typeof value === "string" && CONTENT.test(key) ? hide(value) : value,
    ]),
  );
}
