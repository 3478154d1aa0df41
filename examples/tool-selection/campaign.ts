// A model chooses a tool, and LangGraph's ToolNode runs it as a task on the backend compute.
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { campaign, threads } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { z } from "zod";
import { simulationTool } from "../ai-hpc-coupling/graph.ts";
import { loadIntegration } from "../ai-hpc-coupling/integration.ts";
import { Settings } from "../ai-hpc-coupling/settings.ts";

export default campaign({
  name: "tool-selection",
  settings: z.object({
    integration: Settings.shape.integration,
    x: z.number().default(2.75).describe("The point that the model asks to simulate"),
  }),
  backends: { ai: threads({ workers: 1 }), compute: threads({ workers: 1 }) },
  async run({ settings: { integration: version, x } }) {
    const integration = await loadIntegration(version);
    const tools = [simulationTool(integration, 1)];
    // Scripted, so that the example runs offline. Any chat model can take its place.
    const model = fakeModel()
      .respondWithTools([{ id: "call-1", name: "run_simulation", args: { x } }])
      .respond((messages) => new AIMessage(`The simulation gave ${messages.at(-1)?.text}.`))
      .bindTools(tools);
    const ask = async ({
      messages,
    }: typeof MessagesAnnotation.State): Promise<typeof MessagesAnnotation.Update> => ({
      messages: [await model.invoke(messages)],
    });

    const graph = new StateGraph(MessagesAnnotation)
      .addNode("agent", integration.node("agent", ask))
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "agent")
      .addConditionalEdges("agent", toolsCondition, ["tools", END])
      .addEdge("tools", "agent")
      .compile({ name: "tool_selection" });

    const { messages } = await runGraph(graph, {
      messages: [new HumanMessage(`What is the value at ${x}?`)],
    });
    return {
      messages: messages.map((message) => ({
        type: message.type,
        text: message.text,
        calls: AIMessage.isInstance(message) ? (message.tool_calls ?? []).map(({ name }) => name) : [],
      })),
    };
  },
});
