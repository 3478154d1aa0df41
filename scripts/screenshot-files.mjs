// What the pictures show beside the examples.
const FAILING = `import { campaign, task } from "flowscope";

export const mesh = task({ name: "mesh" }, async (spacing: number) => {
  const cells = Math.floor(3.6 / spacing);
  console.log(\`spacing \${spacing}: \${cells} cells\`);
  if (cells < 4) throw new RangeError("The mesh is too coarse");
  return cells;
});

export const relax = task({ name: "relax" }, async (cells: number) => 1 / cells);

export default campaign({
  name: "relax",
  async run() {
    for (const spacing of [0.2, 0.4, 0.8, 1.6]) await relax(mesh(spacing));
  },
});
`;

// Its replies are scripted, so the picture needs no model.
const CHAT = `import { AIMessage } from "@langchain/core/messages";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { task } from "flowscope";
import { asTool } from "flowscope/langgraph";
import { z } from "zod";

const KELVIN = { copper: 1358, tin: 505, lead: 601 };
const meltingPoint = task({ name: "melting_point" }, ({ metal }) => KELVIN[metal]);
const tool = asTool(meltingPoint, { description: "In kelvin.", schema: z.object({ metal: z.string() }) });

function reply({ messages }) {
  const question = messages.findLast(({ type }) => type === "human").text;
  const metals = Object.keys(KELVIN).filter((metal) => question.includes(metal));
  if (messages.at(-1).type === "tool")
    return new AIMessage(metals.map((metal) => \`- **\${metal}** melts at $T_m = \${KELVIN[metal]}$ K\`).join("\\n"));
  const calls = metals.map((metal) => ({ id: metal, name: tool.name, args: { metal } }));
  return new AIMessage({ content: "", tool_calls: calls });
}

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("model", (state) => ({ messages: [reply(state)] }))
  .addNode("tools", new ToolNode([tool]))
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition)
  .addEdge("tools", "model");
`;

const ANALYSIS = `# %% [markdown]
# ## Where did the search look?

# %%
import pandas as pd
from flowscope import start_run

run = start_run("starter/campaign.py", settings={"rounds": 8}, key="eight")
run.result()

# %%
tasks = pd.DataFrame(run.tasks())
tasks.plot.scatter("result.x", "result.energy", figsize=(8, 2.6))
tasks.nsmallest(3, "result.energy")[["uid", "name", "result.x", "result.energy"]]
`;

export const FILES = { "relax.ts": FAILING, "melting.ts": CHAT, "search.py": ANALYSIS };
