// A graph that keeps notes in its store. Each word of a message is something for the node to do.
import fs from "node:fs";
import { Annotation, InMemoryStore, interrupt, StateGraph, type BaseStore } from "@langchain/langgraph";
import { task } from "flowscope";

const State = Annotation.Root({ say: Annotation<string>, seen: Annotation<Record<string, unknown>> });

const measure = task({ name: "measure" }, () => Number(fs.readFileSync("reading", "utf8")));

async function count(store: BaseStore, key: string) {
  // In place, as nodes often do.
  const value = (await store.get(["lab"], key))?.value ?? { n: 0 };
  value.n += 1;
  await store.put(["lab"], key, value);
}

export const builder = new StateGraph(State)
  .addNode("act", async ({ say }, { store, configurable }) => {
    for (const word of say.split(" ")) {
      if (word === "count") await count(store!, "count");
      if (word === "mine") await store!.put([configurable!.thread_id], "mine", { n: 7 });
      if (word === "forget") await store!.delete(["lab"], "count");
      if (word === "measure") await store!.put(["lab"], "reading", { n: await measure() });
      if (word === "ask") interrupt("Go on?");
      if (word === "fail" && fs.existsSync("broken")) throw new Error("broken");
      while (word === "hang" && fs.existsSync("held"))
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return {};
  })
  .addNode("look", async (_state, { store, configurable }) => {
    const items = [...(await store!.search(["lab"])), ...(await store!.search([configurable!.thread_id]))];
    return { seen: Object.fromEntries(items.map(({ key, value }) => [key, value.n])) };
  })
  .addEdge("__start__", "act")
  .addEdge("act", "look");

class DiskStore extends InMemoryStore {
  override batch(operations: any[]): any {
    for (const { key, value } of operations) if (value) fs.appendFileSync("disk", `${key}\n`);
    return super.batch(operations);
  }
}

export const graph = builder.compile();
export const own = builder.compile({ store: new DiskStore() });
