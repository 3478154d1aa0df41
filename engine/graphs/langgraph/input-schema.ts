import { getInputTypeSchema } from "@langchain/langgraph/zod/schema";
import {
  RECURSION_LIMIT,
  recursionLimitIssues,
  RECURSION_LIMIT_SCHEMA,
  WHOLE_INPUT,
} from "../../loading/graph-input.ts";
import type { JsonSchema } from "../../loading/setting-fields.ts";
import { messageOf } from "../../flow/errors.ts";
import { copy } from "../../values/decode.ts";
import type { PathPart } from "../../values/path.ts";
import { contextSchema } from "./context-schema.ts";
import type { Pregel } from "./pregel.ts";

interface Internals {
  builder?: { _inputDefinition?: object };
  _validateInput?(input: unknown): Promise<unknown>;
}

type Issue = { path: PathPart[]; message: string };
type Input = Record<string, unknown>;

/** As much of a zod object as a campaign's settings need. */
export interface InputSchema {
  toJSONSchema(): JsonSchema;
  safeParseAsync(given: Input): Promise<{ data?: Input; error?: { issues: Issue[] } }>;
  /** The settings that are no part of the input. */
  lasting: string[];
  inputOf(settings: unknown): unknown;
  configOf(settings: unknown): Promise<{ context?: object; configurable?: object; recursionLimit?: number }>;
}

const MESSAGES: JsonSchema = {
  type: "string",
  description: "The text of a user's message, or a JSON list of messages",
};

/** A graph's input and context as settings. An `Annotation` has no types at run time, so its keys take text or JSON. */
export function inputSchema(graph: Pregel): InputSchema {
  const internals = graph as Internals;
  const channels = internals.builder?._inputDefinition;
  const declared = declaredSchema(graph);
  const keys = Object.keys(channels ?? { [WHOLE_INPUT]: null }).filter(
    // An agent's own bookkeeping.
    (key) => !key.startsWith("_") && key !== "jumpTo" && key !== "structuredResponse",
  );
  const field = (key: string): JsonSchema => {
    const schema = declared?.properties?.[key] ?? {};
    return key === "messages" && schema.type !== "string" && !isTextList(schema) ? MESSAGES : schema;
  };
  const properties = Object.fromEntries(keys.map((key) => [key, field(key)]));
  const context = keys.includes("context") ? undefined : contextSchema(graph);
  if (context) properties.context = { type: "object", description: context.description };
  const hasLimit = !keys.includes(RECURSION_LIMIT);
  if (hasLimit) properties[RECURSION_LIMIT] = RECURSION_LIMIT_SCHEMA;
  const limitOf = (settings: unknown): unknown =>
    hasLimit ? (settings as Input)[RECURSION_LIMIT] : undefined;
  const contextOf = async (settings: unknown): Promise<object | undefined> =>
    context?.complete(copy((settings as Input).context));
  const inputOf = (settings: unknown): unknown => {
    // LangGraph takes the objects for its own, and the settings must stay as they were given.
    const input = copy(settings) as Input;
    if (context) delete input.context;
    if (hasLimit) delete input[RECURSION_LIMIT];
    if (!channels) return WHOLE_INPUT in input ? input[WHOLE_INPUT] : {};
    const { messages } = input;
    const typed = properties.messages === MESSAGES && typeof messages === "string";
    return typed ? { ...input, messages: messagesIn(messages) } : input;
  };
  return {
    lasting: Object.keys(properties).filter((key) => !keys.includes(key)),
    inputOf,
    async configOf(settings) {
      const [given, recursionLimit] = [await contextOf(settings), limitOf(settings) as number | undefined];
      return {
        ...(given && { context: given }),
        ...(given && context?.isConfigurable && { configurable: given }),
        ...(recursionLimit && { recursionLimit }),
      };
    },
    toJSONSchema: () => ({ type: "object", properties }),
    async safeParseAsync(given) {
      const issues = [
        ...(await issuesOf([], () => internals._validateInput?.(inputOf(given)))),
        ...(await issuesOf(["context"], () => contextOf(given))),
        ...recursionLimitIssues(limitOf(given)),
      ];
      return issues.length > 0 ? { error: { issues } } : { data: given };
    },
  };
}

async function issuesOf(within: PathPart[], check: () => unknown): Promise<Issue[]> {
  try {
    await check();
    return [];
  } catch (error) {
    const { issues = [{ path: [], message: messageOf(error) }] } = error as { issues?: Issue[] };
    return issues.map(({ path, message }) => ({ path: [...within, ...path], message }));
  }
}

function messagesIn(text: string): unknown {
  return /^\s*\[\s*[[{]/.test(text) ? JSON.parse(text) : [{ role: "user", content: text }];
}

function isTextList(schema: JsonSchema): boolean {
  return (schema as { items?: JsonSchema }).items?.type === "string";
}

function declaredSchema(graph: Pregel): JsonSchema | undefined {
  try {
    return getInputTypeSchema(graph) as JsonSchema | undefined;
  } catch {
    // A Date or a custom type has no JSON Schema, and the graph runs all the same.
    return undefined;
  }
}
