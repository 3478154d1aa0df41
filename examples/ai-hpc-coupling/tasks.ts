// Workers load this module, so it stays clear of LangGraph.
import { setTimeout as sleep } from "node:timers/promises";
import { task, taskContext, type Handle } from "flowscope";
import type { EvidenceQuestion, Model, PlanQuestion, StrategyQuestion } from "./model.ts";
import type { Responder } from "./providers.ts";
import { rehearsal } from "./rehearsal.ts";
import { objective, type Observation } from "./science.ts";
import type { Surrogate } from "./surrogate.ts";

export class TransientError extends Error {
  override readonly name = "TransientError";
}

export interface SimulationInput {
  x: number;
  /** Its place in the batch. */
  index: number;
  /** How many of its attempts fail. */
  failures: number;
  pace: number;
}

export const runSimulation = task(
  {
    name: "run_simulation",
    backend: "compute",
    retry: { maxAttempts: 2, delayMs: 50, on: TransientError },
    timeoutMs: 5000,
  },
  async ({ x, index, failures, pace }: SimulationInput): Promise<Observation> => {
    const { attempt, signal } = taskContext();
    if (attempt <= failures)
      throw new TransientError("The compute node dropped the job (an injected failure).");
    await sleep((120 + 25 * (index % 3)) * pace, undefined, { signal });
    return { x, value: objective(x) };
  },
);

export const querySurrogate = task(
  { name: "query_surrogate", backend: "ai" },
  (input: { surrogate: Handle<Surrogate>; center: number; radius: number; size: number }) =>
    input.surrogate.propose(input.center, input.radius, input.size),
);

export const updateSurrogate = task(
  { name: "update_surrogate", backend: "ai" },
  (input: { surrogate: Handle<Surrogate>; observations: Observation[]; radius: number }) =>
    input.surrogate.update(input.observations, input.radius),
);

async function modelOf(responder: Responder): Promise<Model> {
  return typeof responder === "string" ? rehearsal(responder) : (await import("./live.ts")).live(responder);
}

export const reasonAboutPlan = task(
  { name: "reason_about_plan", backend: "ai" },
  async (responder: Responder, question: PlanQuestion) => (await modelOf(responder)).plan(question),
);

export const reasonAboutEvidence = task(
  { name: "reason_about_evidence", backend: "ai" },
  async (responder: Responder, question: EvidenceQuestion) => (await modelOf(responder)).assess(question),
);

export const coordinateAgents = task(
  { name: "coordinate_agents", backend: "ai" },
  async (responder: Responder, question: StrategyQuestion) => (await modelOf(responder)).direct(question),
);
