import { MemorySaver } from "@langchain/langgraph";
import { countingGraph, timeSteps } from "./counting-graph.mjs";

const graph = countingGraph().compile({ checkpointer: new MemorySaver() });
const invoke = (input, config) =>
  graph.invoke(input, { ...config, configurable: { thread_id: `${input.left}` } });
console.log(JSON.stringify(await timeSteps(invoke)));
