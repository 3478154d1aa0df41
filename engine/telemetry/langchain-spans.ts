import { asyncContext } from "../flow/async-context.ts";
import { messageOf } from "../flow/errors.ts";
import { describe } from "../flow/future.ts";
import type { Scope } from "../flow/scope.ts";
import { spanIdOf } from "../flow/uid.ts";
import { without } from "../values/state-updates.ts";
import { CallSpan, modelOpening, toolOpening, type Opening } from "./call-span.ts";
import { inNodeOf, UNTRACKED_METADATA } from "./langchain-hook.ts";
import type { Message, ModelResult } from "./langchain-messages.ts";
import { hideSecretsIn } from "./secrets.ts";
import { callBegan, callEnded } from "./server-replies.ts";

interface Call {
  span: CallSpan;
  /** The span that was active as the call began. */
  around: string;
  /** The keys that its graph never records. */
  untracked: string[];
  /** For a call of a model, the scope in which its server's reply is watched for. */
  watched?: Scope | undefined;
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

/** A LangChain callback handler that records each call of a model or a tool as a span of the work that makes it. */
export const spanHandler = {
  name: "flowscope_spans",
  // Handlers that are not awaited are called later, from a queue, and so outside the work's async context.
  awaitHandlers: true,
  raiseError: false,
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
    if (token) calls.get(id)?.span.streamed(token);
  },
  handleLLMEnd(result: ModelResult, id: string): void {
    const answered = result.generations.flat().some(Boolean);
    const fault = faultOf(id, answered);
    if (answered) return take(id)?.span.answered(result);
    const error = new Error(fault ?? "The server sent no answer.");
    fail(error, id);
    if (fault === undefined) return;
    // Or the client would trip over the answer that is not there, or end its stream as if all were well.
    // LangChain reads this at once, and no other error of ours is to fail a call.
    spanHandler.raiseError = true;
    queueMicrotask(() => Object.assign(spanHandler, { raiseError: false }));
    throw error;
  },
  handleLLMError(error: unknown, id: string): void {
    const { name, status } = Object(error) as { name?: unknown; status?: unknown };
    const fault = faultOf(id, status !== undefined || /Abort|Timeout/.test(String(name)));
    if (fault !== undefined && error instanceof Error) error.message = fault;
    fail(error, id);
  },

  handleToolStart(tool: Serialized, input: string, id: string, parent?: string, ...rest: unknown[]): void {
    const [, about, runName, callId] = rest as [unknown, unknown, string?, string?];
    const name = runName ?? tool.name ?? tool.id?.at(-1) ?? "tool";
    start(id, parent, about, (scope) => toolOpening(scope, { name, input: describe(input), callId }));
  },
  handleToolEnd(output: unknown, id: string): void {
    const call = take(id);
    if (!call) return;
    const message = output as Message | undefined;
    const isCommand = (Object(output) as { lg_name?: string }).lg_name === "Command";
    const shown = isCommand ? without(output, call.untracked) : output;
    call.span.returned(describe(message?.tool_call_id === undefined ? shown : message.content));
  },
  handleToolError: fail,

  handleChainStart(_chain: unknown, _inputs: unknown, id: string, parent?: string): void {
    const tool = toolAt(parent);
    if (tool) toolsOfChains.set(id, tool);
  },
  handleChainEnd: (_outputs: unknown, id: string): void => void toolsOfChains.delete(id),
  handleChainError: (_error: unknown, id: string): void => void toolsOfChains.delete(id),
};

function startModel(operation: string, client: Serialized, messages: Message[], rest: ModelStart): void {
  const [id, parent, extra, , about = {}] = rest;
  const model = extra?.invocation_params?.model ?? client.id?.at(-1);
  start(id, parent, about, () => modelOpening({ operation, model, messages, about }));
  const [call, scope] = [calls.get(id), asyncContext.getStore()?.scope];
  if (!call || !scope) return;
  call.watched = scope;
  callBegan(scope);
}

/** With `accountedFor` the call has an answer, or an error that a reply under status 200 is not the cause of. */
function faultOf(id: string, accountedFor: boolean): string | undefined {
  const scope = calls.get(id)?.watched;
  return scope && callEnded(scope, accountedFor);
}

function start(
  id: string,
  parent: string | undefined,
  metadata: unknown,
  open: (scope: Scope) => Opening,
): void {
  const ambient = asyncContext.getStore();
  if (!ambient) return;
  const { scope } = ambient;
  const around = ambient.trace?.span ?? spanIdOf(scope.run.spanPrefix, scope.uid);
  // A callback cannot make its span the active one. So a tool's span is the parent unless its code has entered another.
  const tool = toolAt(parent);
  const above = tool?.around === around ? tool.span.id : around;
  const span = inNodeOf(metadata, () => new CallSpan(scope, open(scope), above));
  const untracked = (Object(metadata) as Record<string, string[]>)[UNTRACKED_METADATA] ?? [];
  calls.set(id, { span, around, untracked });
}

function take(id: string): Call | undefined {
  const call = calls.get(id);
  calls.delete(id);
  return call;
}

function fail(error: unknown, id: string): void {
  hideSecretsIn(error);
  const {
    name = "Error",
    message = messageOf(error),
    is_bubble_up: controlFlow,
  } = Object(error) as Partial<Error> & { is_bubble_up?: boolean };
  take(id)?.span.failed(name.endsWith("AbortError") || controlFlow ? null : { name, message });
}
