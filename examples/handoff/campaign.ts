// A supervisor subgraph hands a task description to the parent graph's researcher.
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { MessagesAnnotation, MessagesZodState, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { campaign, threads } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { z } from "zod";
import { loadIntegration, type Integration } from "../ai-hpc-coupling/integration.ts";
import { Settings } from "../ai-hpc-coupling/settings.ts";

type Schema = typeof MessagesAnnotation;

/** The two ways to declare a state. They hold the same, so one type serves both. */
const SCHEMAS = { annotation: MessagesAnnotation, zod: MessagesZodState as unknown as Schema };

/** Gives the text of each message that the researcher got. */
async function handOver(schema: Schema, integration: Integration, description: string): Promise<string[]> {
  const tools = [integration.handoff("researcher", "Gives a question to the researcher.")];
  // Scripted, so that the example runs offline. Any chat model can take its place.
  const model = fakeModel()
    .respondWithTools([
      { id: "call-1", name: "transfer_to_researcher", args: { task_description: description } },
    ])
    .bindTools(tools);

  const supervisor = new StateGraph(schema)
    .addNode("decide", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "decide")
    .addEdge("decide", "tools")
    .compile();

  const research = async ({ messages }: Schema["State"]): Promise<Schema["Update"]> => ({
    messages: messages.map(({ text }) => new AIMessage({ name: "researcher", content: text })),
  });
  const graph = new StateGraph(schema)
    .addNode("supervisor", supervisor, { ends: ["researcher"] })
    .addNode("researcher", integration.node("researcher", research))
    .addEdge(START, "supervisor")
    .compile({ name: "handoff" });

  const { messages } = await runGraph(graph, { messages: [new HumanMessage("Where is the minimum?")] });
  return messages.filter(({ name }) => name === "researcher").map(({ text }) => text);
}

export default campaign({
  name: "handoff",
  settings: z.object({
    integration: Settings.shape.integration,
    description: z.string().default("Search between 2 and 3.").describe("What the supervisor hands over"),
  }),
  backends: { ai: threads({ workers: 1 }) },
  async run({ settings }) {
    const integration = await loadIntegration(settings.integration);
    const received: Record<string, string[]> = {};
    for (const [kind, schema] of Object.entries(SCHEMAS))
      received[kind] = await handOver(schema, integration, settings.description);
    return { received };
  },
});
