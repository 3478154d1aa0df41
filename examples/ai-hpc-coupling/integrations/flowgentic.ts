// The campaign through the adapter and `accept`.
import { accept, Rejected, type Attempt } from "flowscope";
import { asNode, asTool, handoffTool } from "flowscope/langgraph";
import type { Asking, Integration } from "../integration.ts";
import type { Rejection } from "../model.ts";

export const integration: Integration = {
  node: asNode,
  tool: asTool,
  handoff: handoffTool,
  async settle<Answer extends object>(asking: Asking<Answer>) {
    const checks = Object.entries(asking.checks).map(([name, check]) => [name, rejecting(check)] as const);
    const { value, disposition, attempts } = await accept<Answer>(
      asking.agent,
      async (earlier) => {
        const answer = await asking.propose(rejectedIn(earlier));
        if ("rejected_by" in answer) throw new Rejected(answer.reason, { check: answer.rejected_by });
        return answer;
      },
      {
        checks: Object.fromEntries(checks),
        maxAttempts: asking.maxAttempts,
        fallback: () => asking.fallback(),
      },
    );
    return { answer: value, disposition, rejected: rejectedIn(attempts) };
  },
};

function rejecting<Answer>(check: (answer: Answer) => string | undefined): (answer: Answer) => void {
  return (answer) => {
    const reason = check(answer);
    if (reason !== undefined) throw new Rejected(reason);
  };
}

function rejectedIn<Answer>(attempts: readonly Attempt<Answer>[]): Rejection<Answer>[] {
  return attempts.flatMap(({ value, rejectedBy, reason }) =>
    rejectedBy === null ? [] : { decision: value ?? null, rejected_by: rejectedBy, reason: reason ?? "" },
  );
}
