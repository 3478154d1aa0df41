// What the three agents ask a model, and what it answers.
import type { Bounds } from "./science.ts";

export type Strategy = "explore" | "balanced" | "exploit";
export type Advice = "stop" | "continue";

export interface Plan {
  candidates: number[];
  rationale: string;
}

export interface RejectedPlan {
  decision: Plan | null;
  rejected_by: string;
  reason: string;
}

export interface PlanQuestion {
  strategy: Strategy;
  bounds: Bounds;
  expected: number;
  /** The surrogate's points. */
  offered: number[];
  bestX: number | null;
  feedback: RejectedPlan[];
}

export interface EvidenceQuestion {
  bestX: number;
  bestValue: number;
  uncertainty: number;
  threshold: number;
}

export interface Assessment {
  recommendation: Advice;
  rationale: string;
}

export interface StrategyQuestion {
  uncertainty: number;
  threshold: number;
  budgetSpent: boolean;
  analystAdvice: Advice;
}

export interface Direction extends Assessment {
  next_strategy: Strategy;
}

export interface Model {
  name: string;
  plan(question: PlanQuestion): Plan | Promise<Plan>;
  assess(question: EvidenceQuestion): Assessment | Promise<Assessment>;
  direct(question: StrategyQuestion): Direction | Promise<Direction>;
}
