// The campaign through the adapter and `accept`.
import { accept, Rejected, type Attempt } from "flowscope";
import { asNode, asTool, handoffTool } from "flowscope/langgraph";
import type { BatchCheck } from "../checks.ts";
import type { Integration } from "../integration.ts";
import type { Plan, RejectedPlan } from "../model.ts";

export const integration: Integration = {
  node: asNode,
  tool: asTool,
  handoff: handoffTool,
  async settlePlan(planning) {
    const checks = Object.entries(planning.checks).map(([name, check]) => [name, rejecting(check)] as const);
    const { value, disposition, attempts } = await accept<Plan>(
      "planner",
      (earlier) => planning.propose(rejectedIn(earlier)),
      {
        checks: Object.fromEntries(checks),
        maxAttempts: planning.maxAttempts,
        fallback: () => planning.fallback(),
      },
    );
    return { plan: value, disposition, rejected: rejectedIn(attempts) };
  },
};

function rejecting(check: BatchCheck): (plan: Plan) => void {
  return ({ candidates }) => {
    const reason = check(candidates);
    if (reason !== undefined) throw new Rejected(reason);
  };
}

function rejectedIn(attempts: readonly Attempt<Plan>[]): RejectedPlan[] {
  return attempts.flatMap(({ value, rejectedBy, reason }) =>
    rejectedBy === null ? [] : { decision: value ?? null, rejected_by: rejectedBy, reason: reason ?? "" },
  );
}
