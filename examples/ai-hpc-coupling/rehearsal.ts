import type {
  Assessment,
  Direction,
  EvidenceQuestion,
  Model,
  Plan,
  PlanQuestion,
  StrategyQuestion,
} from "./model.ts";
import type { Endpoint, Responder } from "./providers.ts";
import { evenlySpaced, round6 } from "./science.ts";

/** Rules in place of a model, so that the campaign runs offline and always the same way. */
export function rehearsal(mode: Exclude<Responder, Endpoint>): Model {
  return {
    plan(question) {
      const plan = soundPlan(question);
      const asked = question.feedback.length;
      if (mode === "rehearsal" || (mode === "corrects" && asked > 0)) return plan;
      return {
        candidates: plan.candidates.with(-1, round6(question.bounds.upper + 1 + asked)),
        rationale: "The minimum may lie past the upper bound.",
      };
    },
    assess: soundAssessment,
    direct: soundDirection,
  };
}

export function soundAssessment({ uncertainty, threshold }: EvidenceQuestion): Assessment {
  return uncertainty <= threshold
    ? { recommendation: "stop", rationale: "The uncertainty has come down to the goal." }
    : { recommendation: "continue", rationale: "The uncertainty is still above the goal." };
}

export function soundDirection({ uncertainty, threshold, budgetSpent }: StrategyQuestion): Direction {
  const over = uncertainty <= threshold || budgetSpent;
  return {
    next_strategy: uncertainty > 1 ? "explore" : uncertainty > 0.4 ? "balanced" : "exploit",
    recommendation: over ? "stop" : "continue",
    rationale: over ? "The goal is met or the budget is spent." : "Another batch will narrow the search.",
  };
}

function soundPlan({ strategy, bounds, expected, offered, bestX }: PlanQuestion): Plan {
  if (strategy !== "exploit" || bestX === null)
    return { candidates: offered.slice(0, expected), rationale: "Cover the range as the surrogate offers." };
  const reach = (0.35 * (bounds.upper - bounds.lower)) / 2;
  const inside = (x: number): number => Math.min(bounds.upper, Math.max(bounds.lower, x));
  return {
    candidates: evenlySpaced({ lower: inside(bestX - reach), upper: inside(bestX + reach) }, expected),
    rationale: "Sample closely around the best point so far.",
  };
}
