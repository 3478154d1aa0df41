import type { StructuredToolInterface } from "@langchain/core/tools";
import { END, START, StateGraph, StateSchema } from "@langchain/langgraph";
import type { Handle } from "flowscope";
import { z } from "zod";
import { batchChecks, fallbackBatch } from "./checks.ts";
import type { Integration } from "./integration.ts";
import type { Plan, Rejection, Unusable } from "./model.ts";
import { supervisorStatus } from "./policy.ts";
import { responderOf, type Responder } from "./providers.ts";
import { soundAssessment, soundDirection } from "./rehearsal.ts";
import { boundsAround, snap } from "./science.ts";
import type { Settings } from "./settings.ts";
import { Observation, State } from "./state.ts";
import type { Fit, Surrogate } from "./surrogate.ts";
import * as tasks from "./tasks.ts";

export interface Wiring {
  integration: Integration;
  settings: Settings;
  surrogate: Handle<Surrogate>;
  /** How many attempts of a simulation are made to fail. */
  failures(cycle: number, index: number): number;
}

type Update = Promise<Partial<State>>;

export function simulationTool(integration: Integration, pace: number): StructuredToolInterface {
  return integration.tool(tasks.runSimulation, {
    description: "Simulates one candidate and gives its value.",
    schema: z.object({ x: z.number(), index: z.number().default(0), failures: z.number().default(0) }),
    bind: { pace },
  });
}

/** One cycle: plan, simulate, analyse, supervise. */
export function buildGraph(wiring: Wiring): { invoke(state: State): Promise<State> } {
  const { integration } = wiring;
  return new StateGraph(new StateSchema(State.shape))
    .addNode("planner_agent", integration.node("planner_agent", planner(wiring)))
    .addNode("simulation_executor", integration.node("simulation_executor", executor(wiring)))
    .addNode("analyst_agent", integration.node("analyst_agent", analyst(wiring)))
    .addNode("supervisor_agent", integration.node("supervisor_agent", supervisor(wiring)))
    .addEdge(START, "planner_agent")
    .addEdge("planner_agent", "simulation_executor")
    .addEdge("simulation_executor", "analyst_agent")
    .addEdge("analyst_agent", "supervisor_agent")
    .addEdge("supervisor_agent", END)
    .compile({ name: "ai_hpc_cycle" });
}

function planner({ integration, settings, surrogate }: Wiring): (state: State) => Update {
  const query = integration.tool(tasks.querySurrogate, {
    description: "Asks the surrogate for points worth simulating.",
    schema: z.object({ center: z.number(), radius: z.number(), size: z.number() }),
    bind: { surrogate },
  });
  return async ({ center, radius, strategy, spent, cycle, best, decisions }) => {
    const bounds = boundsAround(center, radius);
    const expected = Math.min(settings.batchSize, settings.budget - spent);
    const offered = (await query.invoke({ center, radius, size: settings.batchSize })) as number[];
    const question = { strategy, bounds, expected, offered, bestX: best?.x ?? null };
    const {
      answer: plan,
      disposition,
      rejected,
    } = await integration.settle<Plan>({
      agent: "planner",
      async propose(feedback) {
        const answer = await tasks.reasonAboutPlan(responderOf(settings), { ...question, feedback });
        if ("rejected_by" in answer) return answer;
        return { ...answer, candidates: answer.candidates.map((x) => snap(x, bounds)) };
      },
      checks: batchChecks(expected, bounds),
      maxAttempts: 2,
      fallback: () => ({
        candidates: fallbackBatch(offered, expected, bounds),
        rationale: "The surrogate's points.",
      }),
    });
    const accepted = disposition === "accepted";
    const proposal = accepted ? plan : (rejected.at(-1)?.decision ?? plan);
    const decision = {
      ...proposal,
      accepted_candidates: plan.candidates,
      disposition,
      rejected_attempts: rejected,
    };
    const status = accepted
      ? "agent proposal accepted"
      : "agent proposal rejected; surrogate fallback enforced";
    return {
      candidates: plan.candidates,
      decisions: [...decisions, { agent: "planner", cycle, decision, policy_status: status }],
    };
  };
}

function executor(wiring: Wiring): (state: State) => Update {
  const simulate = simulationTool(wiring.integration, wiring.settings.pace);
  return async ({ candidates, cycle, spent }) => {
    const observations = await Promise.all(
      candidates.map((x, index) => simulate.invoke({ x, index, failures: wiring.failures(cycle, index) })),
    );
    return { observations, spent: spent + candidates.length };
  };
}

/** A live model is asked again after an unusable answer, and then the rehearsal's rule gives the advice. */
async function advice<Question, Answer extends object>(
  { integration, settings }: Wiring,
  agent: string,
  ask: (
    responder: Responder,
    question: Question & { feedback?: Rejection<Answer>[] },
  ) => PromiseLike<Answer | Unusable>,
  rule: (question: Question) => Answer,
  question: NoInfer<Question> & object,
): Promise<Answer> {
  const responder = responderOf(settings);
  if (typeof responder === "string") return (await ask(responder, question)) as Answer;
  const { answer, disposition, rejected } = await integration.settle<Answer>({
    agent,
    propose: async (feedback) => await ask(responder, { ...question, feedback }),
    checks: {},
    maxAttempts: 2,
    fallback: () => rule(question),
  });
  return rejected.length === 0 ? answer : { ...answer, disposition, rejected_attempts: rejected };
}

function analyst(wiring: Wiring): (state: State) => Update {
  const { integration, settings, surrogate } = wiring;
  const update = integration.tool(tasks.updateSurrogate, {
    description: "Gives the surrogate new observations, and gets the best point and the new radius.",
    schema: z.object({ observations: z.array(Observation), radius: z.number() }),
    bind: { surrogate },
  });
  return async (state) => {
    const { best, radius } = (await update.invoke({
      observations: state.observations,
      radius: state.radius,
    })) as Fit;
    const decision = await advice(wiring, "analyst", tasks.reasonAboutEvidence, soundAssessment, {
      bestX: best.x,
      bestValue: best.value,
      uncertainty: radius,
      threshold: settings.threshold,
    });
    const cycle = state.cycle + 1;
    const status = "advisory; hard policy evaluated by controller";
    return {
      best,
      center: best.x,
      radius,
      uncertainty: radius,
      cycle,
      advice: decision.recommendation,
      decisions: [...state.decisions, { agent: "analyst", cycle, decision, policy_status: status }],
    };
  };
}

function supervisor(wiring: Wiring): (state: State) => Update {
  const { settings } = wiring;
  return async (state) => {
    const decision = await advice(wiring, "supervisor", tasks.coordinateAgents, soundDirection, {
      uncertainty: state.uncertainty,
      threshold: settings.threshold,
      budgetSpent: state.spent >= settings.budget,
      analystAdvice: state.advice,
    });
    const status = supervisorStatus(decision.recommendation, state, settings);
    return {
      strategy: decision.next_strategy,
      decisions: [
        ...state.decisions,
        { agent: "supervisor", cycle: state.cycle, decision, policy_status: status },
      ],
    };
  };
}
