// What the three agents ask a model, and what it answers.
import type { Bounds } from "./science.ts";

export type Strategy = "explore" | "balanced" | "exploit";
export type Advice = "stop" | "continue";

export interface Plan {
  candidates: number[];
  rationale: string;
}

/** What a model gives in place of an answer that does not parse, that it refused, or that was cut off. */
export interface Unusable {
  rejected_by: string;
  reason: string;
}

export interface Rejection<Answer> extends Unusable {
  /** Null when the answer was unusable. */
  decision: Answer | null;
}

export interface PlanQuestion {
  strategy: Strategy;
  bounds: Bounds;
  expected: number;
  /** The surrogate's points. */
  offered: number[];
  bestX: number | null;
  feedback: Rejection<Plan>[];
}

export interface EvidenceQuestion {
  bestX: number;
  bestValue: number;
  uncertainty: number;
  threshold: number;
  feedback?: Rejection<Assessment>[];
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
  feedback?: Rejection<Direction>[];
}

export interface Direction extends Assessment {
  next_strategy: Strategy;
}

export interface Model {
  plan(question: PlanQuestion): Plan | Promise<Plan | Unusable>;
  assess(question: EvidenceQuestion): Assessment | Promise<Assessment | Unusable>;
  direct(question: StrategyQuestion): Direction | Promise<Direction | Unusable>;
}
