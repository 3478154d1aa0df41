import { expect, test } from "vitest";
import { graphSource, source } from "../../test/sources.ts";
import { resumable } from "./fixtures/resumable.ts";

const LIST = `
class List extends Agent {
  state = [];
  onStartup() { this.size = this.state.length; }
  add(x) { this.state.push(x); return ++this.size; }
  read() { return this.state; }
}`;

const MEASURING = `${LIST}
const measure = task({ name: "measure", version: 1 }, (x) => (log(x), x * (exists("mended") ? 10 : 1000)));
export default campaign({ name: "c", backends: { t: threads({ workers: 1 }) }, async run() {
  const list = await launch(List);
  const sizes = [];
  for (const x of [1, 2, 3]) sizes.push(await list.add(await measure(x)));
  return [sizes, await list.read()];
} });`;

test("a raised version stops before it adds to the old results, and rerun starts the agent from before them", async () => {
  const run = await resumable(source(MEASURING));
  run.home.write("mended");
  run.edit("version: 1", "version: 2");
  const stopped = await run.resume();
  expect(stopped).toMatchObject({ error: { name: "ReplayStopped" }, ran: ["1"] });
  expect(stopped.error.message).toContain("holds 3 actions");
  expect((await run.resume()).error.name).toBe("ReplayStopped");
  const right = [
    [1, 2, 3],
    [10, 20, 30],
  ];
  expect(await run.resume("--on-change", "rerun")).toMatchObject({
    result: right,
    ran: ["2", "3"],
    changes: [],
  });
  expect(await run.resume("--on-change", "stop")).toMatchObject({ result: right, ran: [] });
});

test("--rerun discards one result and what its agent has done since", async () => {
  const run = await resumable(source(MEASURING));
  run.home.write("mended");
  const result = [
    [1, 2, 3],
    [1000, 20, 3000],
  ];
  expect(await run.resume("--rerun", "task.000002")).toMatchObject({ result, ran: ["2"], changes: [] });
});

test("a failed run's read is made again after a new item, and an item in front or gone is named", async () => {
  const run = await resumable(
    source(`${LIST}
export default campaign({ name: "c", backends: { i: inline() }, async run() {
  const list = await launch(List);
  for (const metal of fs.readFileSync(here("metals"), "utf8").split(" ")) await list.add(metal);
  const all = await list.read();
  if (!exists("mended")) throw new Error("As planned.");
  return all.join(" ");
} });`),
    { metals: "Cu Ni" },
  );
  run.home.write("mended");
  run.home.write("metals", "Cu Ni Al");
  expect(await run.resume()).toMatchObject({ result: "Cu Ni Al", changes: [] });
  for (const metals of ["Ag Cu Ni Al", "Ag Ni Al"]) {
    run.home.write("metals", metals);
    expect(await run.resume()).toMatchObject({
      status: "done",
      changes: [{ uid: "service.000001", cause: "agent" }],
    });
    expect(await run.resume("--on-change", "rerun")).toMatchObject({ result: metals, changes: [] });
  }
});

test("inside finished cycles, --rerun goes back to one step, and a new version of the agent replays them", async () => {
  const run = await resumable(
    graphSource(`${LIST}
const measure = task({ name: "measure" }, (x) => (log("measure " + x), x * (exists("mended") ? 10 : 1000)));
export default campaign({ name: "c", backends: { i: inline() }, async run() {
  const list = await launch(List, { version: 1 });
  const graph = new StateGraph(Annotation.Root({ x: Annotation }))
    .addSequence([["plan", ({ x }) => void log("plan " + x)], ["measure", async ({ x }) => void (await list.add(await measure(x)))]])
    .addEdge(START, "plan").compile();
  for (const x of [1, 2, 3]) await runGraph(graph, { x });
  return list.read();
} });`),
  );
  run.home.write("mended");
  const result = [1000, 20, 3000];
  expect(await run.resume("--rerun", "task.000002")).toMatchObject({
    result,
    ran: ["measure 2"],
    changes: [],
  });
  run.edit("{ version: 1 }", "{ version: 2 }");
  expect(await run.resume()).toMatchObject({ result, ran: [], changes: [] });
  run.edit('{ name: "measure" }', '{ name: "measure", version: 2 }');
  expect((await run.resume()).changes).toMatchObject(Array(3).fill({ cause: "version" }));
  expect((await run.resume("--on-change", "rerun")).result).toEqual([10, 20, 30]);
});
