import assert from "node:assert";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";

const STEPS = 500;

export const countingGraph = () =>
  new StateGraph(Annotation.Root({ left: Annotation() }))
    .addNode("count", ({ left }) => ({ left: left - 1 }))
    .addEdge(START, "count")
    .addConditionalEdges("count", ({ left }) => (left > 0 ? "count" : END), ["count", END]);

export async function timeSteps(invoke) {
  await invoke({ left: 20 }, {});
  const start = performance.now();
  assert.equal((await invoke({ left: STEPS }, { recursionLimit: STEPS + 10 })).left, 0);
  return { ms: (performance.now() - start) / STEPS };
}
