// The campaign on the engine alone: its own node and tool helpers, and the acceptance loop written out.
import { HumanMessage } from "@langchain/core/messages";
import { tool, type ToolRunnableConfig } from "@langchain/core/tools";
import { Command, Send } from "@langchain/langgraph";
import { block } from "flowscope";
import { z } from "zod";
import type { Asking, Integration } from "../integration.ts";
import type { Rejection } from "../model.ts";
import { handOver } from "./direct-task.ts";

export const integration: Integration = {
  node(name, fn) {
    const run = block(name, fn);
    return async (state) => await run(state);
  },

  tool(work, { description, schema, bind }) {
    const submit = work as (input: object) => Promise<unknown>;
    return tool(async (input) => await submit({ ...input, ...bind }), {
      name: work.name,
      description,
      schema,
    });
  },

  handoff(agentName, description) {
    const name = `transfer_to_${agentName}`;
    const schema = z.object({ task_description: z.string() });
    const call = async (
      input: z.output<typeof schema>,
      { state }: ToolRunnableConfig & { state?: object },
    ): Promise<Command> => {
      const messages = [new HumanMessage(await handOver.with({ name })(input.task_description))];
      return new Command({ graph: Command.PARENT, goto: [new Send(agentName, { ...state, messages })] });
    };
    return tool(call, { name, description, schema });
  },

  async settle<Answer extends object>(asking: Asking<Answer>) {
    const rejected: Rejection<Answer>[] = [];
    while (rejected.length < asking.maxAttempts) {
      const answer = await asking.propose([...rejected]);
      const rejection =
        "rejected_by" in answer ? { decision: null, ...answer } : firstRejection(answer, asking);
      if (!rejection) return { answer: answer as Answer, disposition: "accepted", rejected };
      rejected.push(rejection);
    }
    return { answer: asking.fallback(), disposition: "fallback", rejected };
  },
};

function firstRejection<Answer>(answer: Answer, { checks }: Asking<Answer>): Rejection<Answer> | undefined {
  for (const [name, check] of Object.entries(checks)) {
    const reason = check(answer);
    if (reason !== undefined) return { decision: answer, rejected_by: name, reason };
  }
  return undefined;
}
