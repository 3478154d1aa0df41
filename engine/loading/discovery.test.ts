import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { temporaryWorkspace, writeFile } from "../store/disk/fixtures/journals.ts";
import { findCampaignFiles } from "./discovery.ts";

test("campaigns are found by name or by content, and nothing else is", async () => {
  const workspace = temporaryWorkspace();
  const source = 'import { campaign } from "flowscope";\nexport default campaign({});';
  for (const name of [
    "deep/er/search.mjs",
    "search.test.ts",
    "node_modules/a/campaign.ts",
    ".flowscope/campaign.ts",
  ]) {
    writeFile(workspace, name, source);
  }
  writeFile(workspace, "half written/campaign.ts", "const = ;");
  writeFile(workspace, "tasks.ts", 'import { task } from "flowscope";');
  fs.symlinkSync(workspace, path.join(workspace, "loop"));
  expect(await findCampaignFiles(workspace)).toEqual(["deep/er/search.mjs", "half written/campaign.ts"]);
});

test("a file with a graph is listed after the campaigns, unless it is a part of one or of a project", async () => {
  const workspace = temporaryWorkspace();
  const python = "from langgraph.graph import StateGraph\n";
  const compiled = `${python}graph = builder.compile()\n`;
  const typescript = 'import { StateGraph } from "@langchain/langgraph";\n';
  const files = {
    "graph.py": compiled,
    "chained.py": `\uFEFF${python}flow: Any = (\n    StateGraph(State)\n    .compile()\n)\n`.replaceAll(
      "\n",
      "\r\n",
    ),
    "react.py": "from langchain.agents import create_agent\nagent = create_agent(model)\n",
    "graph.ts": `${typescript}export const graph = new StateGraph(State)\n  .addNode("a", a);\n`,
    "nodes.py": `${python}WORD = re.compile("a")\n\ndef build():\n    graph = builder.compile()\n`,
    "nodes.ts": `${typescript}export const build = (model) =>\n  new StateGraph(State).compile();\n`,
    "notebook.py": `# %%\n${compiled}`,
    "search/main.py": "import flowscope\nfrom steps.cycle import graph\n@flowscope.campaign\ndef main(): ...",
    "search/steps/cycle.py": compiled,
    "cycle.py": compiled,
    "project/langgraph.json": '{ "graphs": { "a": "./agent.py:graph" } }',
    "project/agent.py": compiled,
  };
  for (const [name, text] of Object.entries(files)) writeFile(workspace, name, text);
  expect(await findCampaignFiles(workspace)).toEqual([
    "project/langgraph.json#a",
    "search/main.py",
    "chained.py",
    "cycle.py",
    "graph.py",
    "graph.ts",
    "react.py",
  ]);
});
