import type { StructuredToolInterface } from "@langchain/core/tools";
import type { LangGraphRunnableConfig } from "@langchain/langgraph";
import type { Task } from "flowscope";
import type { z } from "zod";
import type { BatchCheck } from "./checks.ts";
import type { Plan, RejectedPlan } from "./model.ts";
import type { Settings } from "./settings.ts";

export interface Planning {
  /** Asks the model, showing it what was rejected so far. */
  propose(feedback: RejectedPlan[]): Promise<Plan>;
  checks: Record<string, BatchCheck>;
  maxAttempts: number;
  fallback(): Plan;
}

export interface SettledPlan {
  plan: Plan;
  disposition: "accepted" | "fallback";
  rejected: RejectedPlan[];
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
  settlePlan(planning: Planning): Promise<SettledPlan>;
}

export async function loadIntegration(name: Settings["integration"]): Promise<Integration> {
  const loading =
    name === "direct" ? import("./integrations/direct.ts") : import("./integrations/flowgentic.ts");
  return (await loading).integration;
}
