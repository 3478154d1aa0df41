import type { Settings } from "./settings.ts";

export const PROVIDERS = {
  openrouter: {
    key: "OPENROUTER_API_KEY",
    model: "openai/gpt-4o-mini",
    baseUrl: "https://openrouter.ai/api/v1",
  },
  chatopenai: { key: "OPENAI_API_KEY", model: "gpt-4o-mini", baseUrl: undefined },
  llamacpp: { key: undefined, model: "default", baseUrl: "http://127.0.0.1:8080/v1" },
  ollama: { key: undefined, model: "llama3.1", baseUrl: undefined },
};

/** It is a task's argument, and so recorded. The key is therefore read from the environment where the task runs. */
export interface Endpoint {
  provider: keyof typeof PROVIDERS;
  model: string;
  temperature: number | undefined;
  baseUrl: string | undefined;
}

/** Who answers the agents' questions. */
export type Responder = Exclude<Settings["agentMode"], "live"> | Endpoint;

export function responderOf({
  agentMode,
  provider: chosen,
  model,
  temperature,
  baseUrl,
}: Settings): Responder {
  if (agentMode !== "live") return agentMode;
  const provider = chosen ?? (baseUrl === undefined ? "openrouter" : "chatopenai");
  return { provider, model: model ?? PROVIDERS[provider].model, temperature, baseUrl };
}

/** The variable that must be set and is not. A server of one's own, such as vLLM, may need no key. */
export function missingKey(responder: Responder): string | undefined {
  if (typeof responder === "string" || (responder.provider === "chatopenai" && responder.baseUrl))
    return undefined;
  const { key } = PROVIDERS[responder.provider];
  return key && !process.env[key] ? key : undefined;
}
