// The demo's graph, tools and delays on plain LangGraph, with no task, agent, check or record: the least that it can take.
import { setTimeout as sleep } from "node:timers/promises";
import { tool } from "@langchain/core/tools";
import { Annotation, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { z } from "zod";

let first;
const wait = tool(({ ms }) => ((first ??= performance.now()), sleep(ms)), {
  name: "wait",
  schema: z.object({ ms: z.number() }),
});
const waiting =
  (...delays) =>
  async ({ cycle }) => {
    await Promise.all(delays.map((ms) => wait.invoke({ ms })));
    return { cycle };
  };

const graph = new StateGraph(Annotation.Root({ cycle: Annotation() }))
  .addSequence({
    planner: waiting(80),
    executor: waiting(120, 145, 170, 120),
    analyst: waiting(60),
    supervisor: waiting(),
  })
  .addEdge(START, "planner")
  .compile({ checkpointer: new MemorySaver() });

for (let cycle = 0; cycle < 5; cycle++)
  await graph.invoke({ cycle }, { configurable: { thread_id: `${cycle}` } });
console.log(JSON.stringify({ seconds: (performance.now() - first) / 1000 }));
