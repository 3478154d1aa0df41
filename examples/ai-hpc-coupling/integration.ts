import type { StructuredToolInterface } from "@langchain/core/tools";
import type { LangGraphRunnableConfig } from "@langchain/langgraph";
import type { Task } from "flowscope";
import type { z } from "zod";
import type { Rejection, Unusable } from "./model.ts";
import type { Settings } from "./settings.ts";

export interface Asking<Answer> {
  agent: string;
  /** Asks the model, showing it what was rejected so far. */
  propose(feedback: Rejection<Answer>[]): Promise<Answer | Unusable>;
  /** Each gives what is wrong with an answer, or nothing. */
  checks: Record<string, (answer: Answer) => string | undefined>;
  maxAttempts: number;
  fallback(): Answer;
}

export interface Settled<Answer> {
  answer: Answer;
  disposition: "accepted" | "fallback";
  rejected: Rejection<Answer>[];
}

/** All that the two versions of the campaign do differently. */
export interface Integration {
  node<State, Update>(
    name: string,
    fn: (state: State) => Promise<Update>,
  ): (state: State, config: LangGraphRunnableConfig) => Promise<Update>;
  tool<Input extends object, Result>(
    task: Task<[Input], Result>,
    options: { description: string; schema: z.ZodObject; bind?: Partial<Input> },
  ): StructuredToolInterface;
  handoff(agentName: string, description: string): StructuredToolInterface;
  settle<Answer extends object>(asking: Asking<Answer>): Promise<Settled<Answer>>;
}

export async function loadIntegration(name: Settings["integration"]): Promise<Integration> {
  const loading =
    name === "direct" ? import("./integrations/direct.ts") : import("./integrations/flowgentic.ts");
  return (await loading).integration;
}
