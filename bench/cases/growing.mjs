import fs from "node:fs";
import path from "node:path";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { campaign, inline } from "flowscope";
import { runGraph } from "flowscope/langgraph";

const graph = new StateGraph(Annotation.Root({ notes: Annotation() }))
  .addNode("append", ({ notes }) => ({ notes: [...notes, { cycle: notes.length, text: "x".repeat(200) }] }))
  .addEdge(START, "append")
  .compile();

function recordedMb(dir) {
  const values = fs.readdirSync(path.join(dir, "values")).map((name) => path.join("values", name));
  return (
    ["journal.jsonl", ...values].reduce((sum, file) => sum + fs.statSync(path.join(dir, file)).size, 0) / 1e6
  );
}

export default campaign({
  name: "growing",
  backends: { here: inline() },
  async run({ dir }) {
    let state = { notes: [] };
    const sizes = [];
    for (let cycle = 1; cycle <= 1000; cycle++) {
      state = await runGraph(graph, state);
      if (cycle % 500 === 0) sizes.push(recordedMb(dir));
    }
    return { half: sizes[0], whole: sizes[1] };
  },
});
