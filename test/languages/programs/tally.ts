// Two nodes and a subgraph that share a store. The nodes say which items they found as they started.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Annotation, getStore, StateGraph } from "@langchain/langgraph";

const State = Annotation.Root({
  seen: Annotation<string[][]>({ reducer: (all, more) => all.concat(more), default: () => [] }),
});

const putting = (key: string) => async () => {
  const store = getStore()!;
  const found = (await store.search(["lab"])).filter(({ value }) => value.old).map((item) => item.key);
  await store.put(["lab"], key, { old: fs.existsSync("held") });
  while (key !== "kept" && fs.existsSync("held")) await sleep(20);
  return key.startsWith("top") ? { seen: [found] } : {};
};

const inner = new StateGraph(State)
  .addSequence({ kept: putting("kept"), cut: putting("cut") })
  .addEdge("__start__", "kept")
  .compile();

export const graph = new StateGraph(State)
  .addNode({ a: putting("top a"), b: putting("top b"), inner })
  .addEdge("__start__", "a")
  .addEdge("__start__", "b")
  .addEdge("__start__", "inner");
