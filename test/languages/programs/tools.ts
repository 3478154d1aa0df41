import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { Annotation, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { campaign, processes, task, threads } from "flowscope";
import { asTool, handoffTool, runGraph } from "flowscope/langgraph";
import { z } from "zod";

const simulate = task({ name: "run_simulation", backend: "compute" }, ({ x, scale }: any) => x * scale);

const calling = (name: string, args: object) => ({
  messages: [new AIMessage({ content: "", tool_calls: [{ id: "c", name, args }] })],
});

const about = { description: "Simulates.", schema: z.object({ x: z.number() }), bind: { scale: 5 } };
const selection = new StateGraph(MessagesAnnotation)
  .addNode("model", ({ messages }) => {
    const last = messages.at(-1)!;
    if (last.type === "tool") return { messages: [new AIMessage(`It is ${last.text}.`)] };
    return calling("run_simulation", { x: 0.5, scale: 1 });
  })
  .addNode("tools", new ToolNode([asTool(simulate, about)]))
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition)
  .addEdge("tools", "model")
  .compile();

const Plain = Annotation.Root({ ...MessagesAnnotation.spec, topic: Annotation<string> });
const Checked = z.object({ messages: z.array(z.any()), topic: z.string() });
const transfer = handoffTool("researcher", "Finds things.");

function handoff(schema: any) {
  const supervisor = new StateGraph(schema)
    .addNode("model", () => calling("transfer_to_researcher", { task_description: "Find {é}." }))
    .addNode("tools", new ToolNode([transfer]))
    .addEdge(START, "model")
    .addEdge("model", "tools")
    .compile();
  return new StateGraph(schema)
    .addNode("supervisor", supervisor, { ends: ["researcher"] })
    .addNode("researcher", ({ topic, messages }: any) => ({
      topic: `${topic}: ${messages.map((one: HumanMessage) => one.text).join(" | ")}`,
    }))
    .addEdge(START, "supervisor")
    .compile();
}

export default campaign({
  name: "tools",
  backends: { here: threads({ workers: 1 }), compute: processes({ workers: 1 }) },
  async run() {
    const messages = [new HumanMessage("Go.")];
    const chat = await runGraph(selection, { messages });
    const handed = [];
    for (const schema of [Plain, Checked])
      handed.push(((await runGraph(handoff(schema), { messages, topic: "copper" })) as any).topic);
    return { chat: chat.messages.map((one) => `${one.type} ${one.text}`), handed };
  },
});
