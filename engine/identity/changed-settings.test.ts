import fs from "node:fs";
import { expect, test } from "vitest";
import { graphSource, source } from "../../test/sources.ts";
import { resumable } from "./fixtures/resumable.ts";

test("a budget that a finished cycle never sees is not shown as the run's, and the fork that is offered uses it", async () => {
  const run = await resumable(
    graphSource(`
const simulate = task({ name: "simulate" }, (x) => x * x);
export default campaign({ name: "c", backends: { i: inline() }, onChange: "stop", settings: z.object({ budget: z.number().default(4) }),
  run({ settings }) {
    const graph = new StateGraph(Annotation.Root({ spent: Annotation, total: Annotation }))
      .addNode("simulate", async ({ spent, total }) => ({ total: total + (await simulate(spent)), spent: spent + 1 }))
      .addEdge(START, "simulate")
      .addConditionalEdges("simulate", ({ spent }) => (spent < settings.budget ? "simulate" : END)).compile();
    return runGraph(graph, { spent: 0, total: 0 });
  } });`),
  );
  const { result, stderr } = await run.resume("--budget", "8");
  expect(result.total).toBe(14);
  expect(stderr).toContain("With budget 8 nothing ran");
  expect((await run.show()).settings).toEqual({ budget: 4 });
  const [, offer] = /flowscope (fork .*)/.exec(stderr)!;
  expect((await run.start(...offer.split(" "))).result.total).toBe(140);
});

const SCAN = source(`
const square = task({ name: "square" }, (x) => x * x);
export default campaign({ name: "c", backends: { i: inline() }, settings: z.object({ n: z.number().default(4) }),
  run: ({ settings }) => Promise.all(Array.from({ length: settings.n }, (_, x) => square(x))) });`);

test("a shorter run warns, and the result that it replaces stays in view", async () => {
  const run = await resumable(SCAN);
  expect((await run.resume("--n", "5")).stderr).not.toContain("Warning");
  expect((await run.resume("--n", "2")).stderr).toMatch(/Warning: .*longer run.*\n.*\[0, 1, 4, 9, 16\]/);
  await run.resume();
  expect((await run.show()).earlierResults.map(({ settings }) => settings.n)).toEqual([4, 5]);
});

test("a resume on another version of Node says so first, and names it as the cause of unclaimed work", async () => {
  const run = await resumable(SCAN);
  const journal = `${run.home.runDir(run.first.id)}/journal.jsonl`;
  fs.writeFileSync(journal, fs.readFileSync(journal, "utf8").replace(/"node":"[^"]+"/, '"node":"18.0.0"'));
  const { stderr } = await run.resume("--n", "3");
  expect(stderr).toMatch(/^This run last ran on Node 18\.0\.0/);
  expect(stderr).toContain("the likely cause is that it was recorded on Node 18.0.0");
});
