import { HumanMessage } from "@langchain/core/messages";
import {
  tool,
  type StructuredToolInterface,
  type ToolRunnableConfig,
  type ToolSchemaBase,
} from "@langchain/core/tools";
import { Command, Send, type LangGraphRunnableConfig } from "@langchain/langgraph";
import { z } from "zod";
import { startBlock } from "../../flow/api/block.ts";
import { PASS_THROUGH, passThroughCode } from "../../flow/definitions.ts";
import { checkOptions, TEXT, type Rule } from "../../flow/task-options.ts";
import { callable, type Task } from "../../flow/api/task.ts";
import type { Checkpointer } from "./checkpointer.ts";
import { without } from "../../values/state-updates.ts";

/** A graph's node that runs as a block: it owns the tasks that it starts. */
export function asNode<State, Update>(
  name: string,
  fn: (state: State, config: LangGraphRunnableConfig) => Update,
): (state: State, config: LangGraphRunnableConfig) => Promise<Awaited<Update>> {
  if (typeof name !== "string" || typeof fn !== "function")
    throw new TypeError("asNode() needs a name and a function.");
  return async (state, config): Promise<Awaited<Update>> => {
    const { __pregel_checkpointer: saver, checkpoint_ns: ns = "" } = config?.configurable ?? {};
    const untracked = (saver as Checkpointer | undefined)?.untracked?.keysIn(ns as string) ?? [];
    if (untracked.length === 0)
      return (await startBlock(name, [state], () => fn(state, config))) as Awaited<Update>;
    // The block records its argument and its result, and the graph needs the whole update.
    let update: unknown;
    await startBlock(name, [without(state, untracked)], async () => {
      update = await fn(state, config);
      return without(update, untracked);
    });
    return update as Awaited<Update>;
  };
}

export interface ToolOptions<Input> {
  description: string;
  /** What the model chooses: a zod object, or a JSON Schema. */
  schema: ToolSchemaBase;
  /** What it does not, such as a handle. These fields win over the model's. */
  bind?: Partial<Input>;
}

/** A task that takes one object, as a LangChain tool of the same name. Each call is one task. */
export function asTool<Input extends object, Result>(
  task: Task<[Input], Result>,
  options: ToolOptions<Input>,
): StructuredToolInterface {
  if (typeof task?.with !== "function")
    throw new TypeError("asTool() needs a task: what task() or command() gave.");
  const object: Rule = ["an object", (value) => typeof value === "object" && value !== null];
  checkOptions("asTool()", options, { description: TEXT, schema: object, bind: object }, [
    "description",
    "schema",
  ]);
  const { description, schema, bind } = options;
  const submit = task as (input: unknown) => Promise<Result>;
  const call = async (input: unknown): Promise<Result> =>
    await submit(bind ? { ...(input as object), ...bind } : input);
  return tool(call, { name: task.name, description, schema: schema as z.ZodObject });
}

/** A tool that hands a task description to a node of the parent graph, as that node's only message. */
export function handoffTool(agentName: string, description: string): StructuredToolInterface {
  if (typeof agentName !== "string" || typeof description !== "string")
    throw new TypeError("handoffTool() needs the name of a node and a description of what it is good for.");
  const name = `transfer_to_${agentName}`;
  const handOver = callable<[string], string>(
    { name },
    { code: passThroughCode, site: "", local: PASS_THROUGH.body },
  );
  const call = async (
    input: { task_description: string },
    config: ToolRunnableConfig & { state?: object },
  ): Promise<Command> => {
    if (!String(config.metadata?.langgraph_checkpoint_ns).includes("|")) {
      throw new Error(
        `${name} has no parent graph to hand over to. Use it in a subgraph of the graph that has the node "${agentName}".`,
      );
    }
    const messages = [new HumanMessage(await handOver(input.task_description))];
    return new Command({ graph: Command.PARENT, goto: [new Send(agentName, { ...config.state, messages })] });
  };
  const schema = z.object({
    task_description: z.string().describe(`What ${agentName} is to do, with all that it needs to know.`),
  });
  return tool(call, { name, description, schema });
}
