import type { BaseMessageLike } from "@langchain/core/messages";
import type { EvidenceQuestion, PlanQuestion, Rejection, StrategyQuestion } from "./model.ts";

const SETTING = "A team is searching for the x that minimises a costly simulation, one batch at a time.";

export function planPrompt({
  strategy,
  bounds,
  expected,
  offered,
  bestX,
  feedback,
}: PlanQuestion): BaseMessageLike[] {
  return prompt("You are its planner, and choose the next batch.", feedback, [
    `Choose exactly ${expected} distinct values of x from ${bounds.lower} to ${bounds.upper}.`,
    `The strategy is ${strategy}: explore spreads over the range, and exploit stays near the best x.`,
    `The surrogate offers ${JSON.stringify(offered)}.`,
    bestX === null ? "Nothing has been simulated yet." : `The best x so far is ${bestX}.`,
  ]);
}

export function evidencePrompt({
  bestX,
  bestValue,
  uncertainty,
  threshold,
  feedback,
}: EvidenceQuestion): BaseMessageLike[] {
  return prompt("You are its analyst, and advise whether to go on.", feedback, [
    `The best x so far is ${bestX}, where the value is ${bestValue}.`,
    `The uncertainty is ${uncertainty}, and the goal is ${threshold} or less.`,
  ]);
}

export function strategyPrompt({
  uncertainty,
  threshold,
  budgetSpent,
  analystAdvice,
  feedback,
}: StrategyQuestion): BaseMessageLike[] {
  return prompt("You are its supervisor. Choose the next strategy, and advise whether to go on.", feedback, [
    `The uncertainty is ${uncertainty}, and the goal is ${threshold} or less.`,
    `The budget is ${budgetSpent ? "spent" : "not yet spent"}. The analyst's advice is to ${analystAdvice}.`,
  ]);
}

function prompt(role: string, feedback: Rejection<object>[] = [], facts: string[]): BaseMessageLike[] {
  const rejected = feedback.map(({ decision, rejected_by: check, reason }) => {
    const answer = decision === null ? "Your last answer" : `Your answer ${JSON.stringify(decision)}`;
    return `${answer} was rejected (${check}): ${reason} Answer again.`;
  });
  return [
    ["system", `${SETTING} ${role}`],
    ["user", [...facts, ...rejected].join("\n")],
  ];
}
