// A campaign that fills its own store before its cycles, and reads it after.
import { InMemoryStore } from "@langchain/langgraph";
import { campaign } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { builder } from "./memory.ts";

const vector = (text: string) => [Number(text.includes("3")), 1];
const embeddings: any = {
  embedQuery: async (text: string) => vector(text),
  async embedDocuments(texts: string[]) {
    return texts.map(vector);
  },
};

export default campaign({
  name: "memory",
  async run() {
    const store = new InMemoryStore({ index: { dims: 2, embeddings } });
    const graph = builder.compile({ store });
    await store.put(["lab"], "count", { n: 10 }, false);
    await runGraph(graph, { say: "measure count" });
    const between = (await store.get(["lab"], "count"))!.value.n;
    await store.put(["lab"], "count", { n: between * 2 }, false);
    const { seen } = await runGraph(graph, { say: "count fail" });
    await runGraph(graph, { say: "count" });
    const [nearest] = await store.search(["lab"], { query: "3" });
    return { between, seen, last: (await store.get(["lab"], "count"))!.value.n, score: nearest!.score! > 0 };
  },
});
