import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { AIMessage } from "@langchain/core/messages";
import { interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { task } from "flowscope";
import { asTool } from "flowscope/langgraph";
import { z } from "zod";

const measure = task({ name: "measure" }, ({ metal }: { metal: string }) => {
  fs.appendFileSync("measured", `${metal}\n`);
  return fs.existsSync("recalibrated") ? 4 : 3;
});

export const graph = new StateGraph(MessagesAnnotation, z.object({ tone: z.string().default(".") }))
  .addNode("model", async ({ messages }, { context }) => {
    const { text, type } = messages.at(-1)!;
    fs.appendFileSync("calls", `${text}\n`);
    while (fs.existsSync(`hold ${text}`)) await sleep(20);
    if (text === "fail") throw new Error("The model is down.");
    if (type === "human" && text.startsWith("measure ")) {
      const call = { id: "c", name: "measure", args: { metal: text.slice(8) } };
      return { messages: [new AIMessage({ content: "", tool_calls: [call] })] };
    }
    const heard = messages.filter((one) => one.type !== "ai").map((one) => one.text);
    if (text === "ask") heard.push(interrupt("Which one?"));
    return { messages: [new AIMessage(`Heard ${heard.join(", ")}${context?.tone}`)] };
  })
  .addNode(
    "tools",
    new ToolNode([asTool(measure, { description: "Measures.", schema: z.object({ metal: z.string() }) })]),
  )
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition)
  .addEdge("tools", "model")
  .compile({ name: "first name" });
