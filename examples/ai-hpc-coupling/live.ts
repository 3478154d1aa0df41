// A real model in place of the rehearsal. Only a worker that needs it loads it.
import type { AIMessage, BaseMessageLike } from "@langchain/core/messages";
import { taskContext } from "flowscope";
import { z } from "zod";
import type { Model, Unusable } from "./model.ts";
import { planPrompt, evidencePrompt, strategyPrompt } from "./prompts.ts";
import { PROVIDERS, type Endpoint } from "./providers.ts";

const rationale = z.string().describe("One sentence that says why.");
const recommendation = z.enum(["continue", "stop"]);
const Plan = z.object({
  candidates: z.array(z.number()).describe("The values of x to simulate."),
  rationale,
});
const Assessment = z.object({ recommendation, rationale });
const Direction = z.object({
  next_strategy: z.enum(["explore", "balanced", "exploit"]),
  recommendation,
  rationale,
});

/** llama.cpp sets no limit of its own, and a small model can repeat itself until its context is full. */
const MAX_LOCAL_TOKENS = 300;

interface Reply {
  raw: AIMessage;
  parsed: unknown;
}

export function live(endpoint: Endpoint): Model {
  const ask = async <T>(
    name: string,
    schema: z.ZodObject & z.ZodType<T>,
    prompt: BaseMessageLike[],
  ): Promise<T | Unusable> => usable(await request(endpoint, name, schema, prompt), schema, endpoint);
  return {
    plan: (question) => ask("plan", Plan, planPrompt(question)),
    assess: (question) => ask("assessment", Assessment, evidencePrompt(question)),
    direct: (question) => ask("direction", Direction, strategyPrompt(question)),
  };
}

async function request(
  endpoint: Endpoint,
  name: string,
  schema: z.ZodObject,
  prompt: BaseMessageLike[],
): Promise<Reply> {
  const { provider, model, temperature, baseUrl = PROVIDERS[provider].baseUrl } = endpoint;
  const { signal } = taskContext();
  if (provider === "ollama") {
    const { ChatOllama } = await import("@langchain/ollama");
    const client = new ChatOllama({ model, temperature, baseUrl, maxRetries: 0 });
    return (await client
      .withStructuredOutput(schema, { name, includeRaw: true })
      .invoke(prompt, { signal })) as Reply;
  }
  const { ChatOpenAI } = await import("@langchain/openai");
  const fail = (error: Error): never => {
    throw explained(error, endpoint);
  };
  const options = {
    model,
    temperature,
    apiKey: process.env[keyOf(endpoint)] || "none",
    configuration: { baseURL: baseUrl },
    maxRetries: 0,
    // The client keeps a refusal nowhere else.
    __includeRawResponse: true,
  };
  if (provider === "llamacpp") {
    // It cannot be made to call one tool, but it holds any model to a schema.
    const format = { type: "json_object", schema: z.toJSONSchema(schema) };
    const modelKwargs = { response_format: format };
    const client = new ChatOpenAI({ ...options, maxTokens: MAX_LOCAL_TOKENS, modelKwargs });
    return { raw: await client.invoke(prompt, { signal }).catch(fail), parsed: undefined };
  }
  // The default method throws on an answer that does not parse, and its tokens would go uncounted.
  const structured = new ChatOpenAI(options).withStructuredOutput(schema, {
    name,
    includeRaw: true,
    method: "functionCalling",
  });
  return (await structured.invoke(prompt, { signal }).catch(fail)) as Reply;
}

function keyOf({ provider }: Endpoint): string {
  return PROVIDERS[provider].key ?? "LLAMA_API_KEY";
}

function explained(error: Error & { status?: number }, endpoint: Endpoint): Error {
  const { model, baseUrl } = endpoint;
  const saying = (text: string): Error => new Error(text, { cause: error });
  const server = baseUrl ?? "The server";
  if (error.status === 401)
    return saying(`The server wants a valid key in ${keyOf(endpoint)}, in the environment or in .env.`);
  if (error.status === 404)
    return saying(`${server} has no model "${model}", or the address lacks a part such as /v1.`);
  return error;
}

function usable<T>({ raw, parsed }: Reply, schema: z.ZodType<T>, { provider }: Endpoint): T | Unusable {
  const { finish_reason: finish, done_reason: done } = raw.response_metadata as Record<string, unknown>;
  const response = raw.additional_kwargs.__raw_response as
    | { choices?: { message?: { refusal?: string } }[] }
    | undefined;
  const refusal = response?.choices?.[0]?.message?.refusal;
  if (refusal || finish === "content_filter")
    return { rejected_by: "refusal", reason: refusal || "The provider's filter withheld the answer." };
  if ((finish ?? done) === "length")
    return { rejected_by: "truncation", reason: "The answer was cut off at the limit on its length." };
  let answer = parsed ?? raw.tool_calls?.[0]?.args;
  try {
    answer ??= JSON.parse(raw.invalid_tool_calls?.[0]?.args ?? raw.text);
  } catch {
    if (provider === "chatopenai" && !raw.invalid_tool_calls?.length)
      console.warn("The server ignored the forced tool call. If it is llama.cpp's, add --provider llamacpp.");
    return { rejected_by: "schema", reason: "The answer is not JSON." };
  }
  const checked = schema.safeParse(answer);
  return checked.success ? checked.data : { rejected_by: "schema", reason: z.prettifyError(checked.error) };
}
