// The span of one call of a model or a tool, whichever language's LangChain made the call.
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { now } from "../system/clock.ts";
import type { Scope } from "../flow/scope.ts";
import { unshare, type Encoded } from "../values/encoded.ts";
import { toJson } from "../values/inspect.ts";
import { CONTENT, providerName } from "./conventions.ts";
import { GEN_AI, STREAMED_TEXT, type ChatMessage } from "./gen-ai.ts";
import { CALLS_SCOPE, CANCELLED } from "./call-names.ts";
import { freshId, stableId } from "./ids.ts";
import { answerAttributes, chatMessage, type Message, type ModelResult } from "./langchain-messages.ts";
import type { Attributes, LogRecord, SpanRecord } from "./records.ts";
import { safeLength, secretHider } from "./secrets.ts";

const STREAM_EVERY_MS = 50;
const MAX_TOOL_TEXT = 100_000;

export type Opening = Pick<SpanRecord, "id" | "name" | "kind" | "attributes">;

export interface ModelCall {
  operation: string;
  /** The name to use if `about` has none. */
  model: string | undefined;
  messages: Message[];
  /** LangChain's metadata for the call. */
  about: Record<string, unknown>;
}

export interface ToolCall {
  name: string;
  input: Encoded;
  callId?: string | undefined;
}

export function modelOpening({ operation, messages, about, ...call }: ModelCall): Opening {
  const model = (about.ls_model_name as string | undefined) ?? call.model;
  const known = {
    [GEN_AI.operation]: operation,
    [GEN_AI.provider]: typeof about.ls_provider === "string" ? providerName(about.ls_provider) : undefined,
    [GEN_AI.requestModel]: model,
    [GEN_AI.temperature]: about.ls_temperature,
    [GEN_AI.maxTokens]: about.ls_max_tokens,
    [GEN_AI.inputMessages]: JSON.stringify(messages.map(chatMessage)),
  };
  return {
    // Never a stable id: a call that replay makes again is paid for again.
    id: freshId(),
    name: `${operation} ${model}`,
    kind: SpanKind.CLIENT,
    attributes: Object.fromEntries(Object.entries(known).filter(([, value]) => value != null)) as Attributes,
  };
}

export function toolOpening(scope: Scope, { name, input, callId }: ToolCall): Opening {
  return {
    // Replay calls a tool again, and what it records then replaces the first.
    id: stableId(scope, `tool ${name}`) ?? freshId(),
    name: `execute_tool ${name}`,
    kind: SpanKind.INTERNAL,
    attributes: {
      [GEN_AI.operation]: "execute_tool",
      [GEN_AI.toolName]: name,
      [GEN_AI.toolArguments]: toolText(input),
      ...(callId === undefined ? {} : { [GEN_AI.toolCallId]: callId }),
    },
  };
}

/** It is recorded as it is made, and again by whichever of `answered`, `returned` and `failed` ends it. */
export class CallSpan {
  readonly id: string;
  private readonly record: Omit<SpanRecord, "owner">;
  private text = "";
  /** How much of `text` is in the journal. */
  private shown = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly scope: Scope,
    opening: Opening,
    parent: string,
    at = now(),
  ) {
    this.id = opening.id;
    const attributes = withoutSecrets(opening.attributes);
    this.record = { t: "span", at, ...opening, parent, scope: CALLS_SCOPE, attributes };
    scope.note(this.record);
  }

  streamed(piece: string): void {
    this.text += piece;
    if (!this.timer) this.showText();
  }

  answered(result: ModelResult, at = now()): void {
    this.end(answerAttributes(result), at);
  }

  returned(result: Encoded, at = now()): void {
    this.end({ [GEN_AI.toolResult]: toolText(result) }, at);
  }

  /** `error` is null for a cancellation or a graph's question, which are no errors. */
  failed(error: { name: string; message: string } | null, at = now()): void {
    const partial: ChatMessage[] = [{ role: "assistant", parts: [{ type: "text", content: this.text }] }];
    const more: Attributes = this.text ? { [GEN_AI.outputMessages]: JSON.stringify(partial) } : {};
    const cancelled: Attributes = this.record.kind === SpanKind.CLIENT ? { [CANCELLED]: true } : {};
    if (!error) return this.end({ ...more, ...cancelled }, at);
    const status = { code: SpanStatusCode.ERROR, message: secretHider()(error.message) };
    this.end({ ...more, "error.type": error.name }, at, status);
  }

  /** The first piece goes at once, and the others gather. */
  private showText(): void {
    this.timer = undefined;
    const unshown = this.text.slice(this.shown);
    const piece = unshown.slice(0, safeLength(unshown));
    if (piece === "") return;
    const log: LogRecord = {
      t: "log",
      at: now(),
      id: freshId(),
      span: this.id,
      name: STREAMED_TEXT,
      scope: this.record.scope,
      attributes: withoutSecrets({ [STREAMED_TEXT]: piece }),
    };
    this.shown += piece.length;
    this.scope.note(log);
    this.timer = setTimeout(() => this.showText(), STREAM_EVERY_MS).unref();
  }

  private end(
    more: Attributes,
    end: number,
    status: SpanRecord["status"] = { code: SpanStatusCode.UNSET },
  ): void {
    clearTimeout(this.timer);
    const attributes = { ...this.record.attributes, ...withoutSecrets(more) };
    const ended: Omit<SpanRecord, "owner"> = { ...this.record, attributes, end, status };
    this.scope.note(ended);
  }
}

function toolText(value: Encoded): string {
  const text = typeof value === "string" ? value : JSON.stringify(toJson(unshare(value)));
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
