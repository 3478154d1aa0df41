import fs from "node:fs";
import { Annotation, END, interrupt, Send, START, StateGraph } from "@langchain/langgraph";
import { campaign, threads } from "flowscope";
import { asNode, runGraph } from "flowscope/langgraph";
import { simulate } from "./search-tasks.ts";

const State = Annotation.Root({
  radius: Annotation<number>,
  points: Annotation<number>,
  energies: Annotation<number[]>({ reducer: (a, b) => a.concat(b), default: () => [] }),
  verdict: Annotation<unknown>,
});

const review = new StateGraph(Annotation.Root({ verdict: Annotation<unknown> }))
  .addNode("ask", () => ({ verdict: fs.existsSync("ask") ? interrupt("Go on?") : "unasked" }))
  .addEdge(START, "ask")
  .compile();

const graph = new StateGraph(State)
  .addNode("plan", ({ radius }) => ({ radius: radius * 2 }))
  .addNode(
    "run",
    asNode("run", async ({ x }: any) => ({ energies: [await simulate(x)] })),
  )
  .addNode("review", review)
  .addEdge(START, "plan")
  .addConditionalEdges(
    "plan",
    (state) => {
      if (fs.existsSync("break-router")) throw new RangeError("No route.");
      return Array.from({ length: state.points }, (_, i) => new Send("run", { x: state.radius + i }));
    },
    ["run"],
  )
  .addEdge("run", "review")
  .addConditionalEdges("review", (state) => (state.radius < 4 ? "plan" : END), ["plan", END])
  .compile({ name: "search" });

export default campaign({
  name: "search",
  backends: { compute: threads({ workers: 3 }) },
  run: () => runGraph(graph, { radius: 1, points: 2 }),
});
