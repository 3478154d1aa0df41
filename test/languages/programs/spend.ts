import fs from "node:fs";
import { Annotation, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { trace } from "@opentelemetry/api";
import { campaign, task, threads } from "flowscope";
import { runGraph } from "flowscope/langgraph";

function callModel(model: string) {
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": model,
    "gen_ai.usage.input_tokens": 60,
    "gen_ai.usage.output_tokens": 40,
  };
  trace.getTracer("spend").startSpan("chat", { attributes }).end();
}

const leaf = task({ name: "leaf" }, (n: number) => {
  callModel(n === 0 ? "small" : "large");
  return n;
});

const parent = task({ name: "parent" }, async (n: number) => {
  fs.appendFileSync("ran", `${n}\n`);
  return leaf(n);
});

const graph = new StateGraph(Annotation.Root({ round: Annotation<number> }))
  .addNode("work", async ({ round }) => ({ round: (await parent(round)) + 1 }))
  .addNode("ask", () => ({ round: interrupt("Publish <it>?") as number }))
  .addEdge(START, "work")
  .addConditionalEdges("work", ({ round }) => (round < 3 ? "work" : "ask"))
  .addEdge("ask", END)
  .compile();

export default campaign({
  name: "spend",
  backends: { here: threads({ workers: 1 }) },
  limits: { tasks: 1, coreHours: 5 },
  notify: ["sh", "-c", "cat >> heard"],
  run: async () => (await runGraph(graph, { round: 0 })).round,
});
