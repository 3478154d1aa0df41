import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

const source = (version: number) => `
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { accept, campaign, inline } from "flowscope";
import { runGraph } from "flowscope/langgraph";

const graph = new StateGraph(Annotation.Root({ x: Annotation<number>() }))
  .addNode("plan", async () => ({ x: (await accept("x", () => ${version})).value }))
  .addEdge(START, "plan")
  .compile();

export default campaign({
  name: "replaced",
  backends: { here: inline() },
  run: () => runGraph(graph, { x: 0 }, {}, { version: ${version} }),
});
`;

test("steps that a resume ran anew leave nothing in a comparison or among the decisions", async () => {
  const space = workspace({ "campaign.ts": source(1) });
  const { id } = await space.json("run", "campaign.ts");
  const old = await space.json("run", "campaign.ts");
  space.write("campaign.ts", source(2));
  expect((await space.json("resume", id, "--on-change", "rerun")).result).toEqual({ x: 2 });
  const notes = (await space.json("compare", id, old.id)).notes.filter(({ area }) => area !== "duration");
  expect(notes).toEqual([{ area: "state", where: "after step 1: state.x", left: "2", right: "1" }]);
  const decisions = async () =>
    (await openRun(id, { workspace: space.dir })).decisions().map(({ step, value }) => ({ step, value }));
  expect(await decisions()).toEqual([{ step: 1, value: 2 }]);

  // The same cycle makes the same span again, in a new step.
  await space.json("resume", id, "--rerun", "cycle.000002");
  expect(await decisions()).toEqual([{ step: 2, value: 2 }]);
});
