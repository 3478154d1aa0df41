import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Launcher } from "../engine/host/launcher.ts";
import { runQueries } from "../engine/views/queries.ts";
import { WorkspaceIndex } from "../engine/store/disk/workspace-index.ts";
import { paused } from "./paused-run.ts";
import { graphSource } from "./sources.ts";
import { ROOT, workspace, type Workspace } from "./workspace.ts";

/** `plan` adds the node `plan` and what leads from it to `simulate`. */
const fanOut = (plan: string) =>
  graphSource(`
const square = task({ name: "square" }, (x: number) => { log("square " + x); return x * x; });
const State = Annotation.Root({ xs: Annotation(), scale: Annotation(), note: Annotation(), ys: list() });
const graph = new StateGraph(State)
  .addNode("simulate", async ({ x, scale = 1 }) => ({ ys: [scale * (await square(x))] }))
  .addNode("skip", () => ({}))
  ${plan}.addEdge(START, "plan").compile().withConfig({ maxConcurrency: 2 });
export default campaign({ name: "c", backends: { i: inline() }, run: async () => (await runGraph(graph, { scale: 1, note: "" })).ys });`);

async function windowOn(home: Workspace, id: string) {
  const index = new WorkspaceIndex(home.dir, vi.fn());
  onTestFinished(() => index.close());
  await index.read(id);
  return runQueries(index);
}

function forkInWindow(home: Workspace, id: string, at: string, state) {
  const launcher = new Launcher(home.dir);
  onTestFinished(() => launcher.close());
  return launcher.fork(id, { at, state, settings: {}, detach: false });
}

test("a live edit reaches the Sends that a router has made, or is refused and changes nothing", async () => {
  const { home, run, record, go, edit } = await paused(
    fanOut(`.addNode("plan", () => ({ xs: [1, 2, 3] }))
      .addConditionalEdges("plan", async ({ xs }) => (await square(7), xs[0] < 0 ? "skip" : xs.map((x) => new Send("simulate", { x }))))`),
  );
  await go({ type: "step" });
  await expect(edit({ xs: [] })).rejects.toThrow(/no step 1.*fork at step 0/);
  await expect(edit({ xs: [-1] })).rejects.toThrow(/other nodes.*skip.*fork at step 0/);
  await expect(edit({ xs: 5 })).rejects.toThrow("fails on the edited state");
  await edit({ note: "unread" });
  expect(record.tables.get("steps", "1")).not.toHaveProperty("notes");
  await edit({ xs: [4, 5, 6, 8] });
  await edit({ xs: [10, 20] });
  await edit({ note: "later" });
  await run.continue();
  expect(await run.result()).toEqual([100, 400]);
  expect(home.lines("log")).toEqual(["square 7", "square 10", "square 20"]);
});

test("an edit reaches a copy in a Command's Sends, and is refused where they were made from it", async () => {
  const { home, run, go, edit } = await paused(
    fanOut(
      `.addNode("plan", ({ scale }) => new Command({ update: { xs: [2, 3, 4] }, goto: [2, 3, 4].map((x) => new Send("simulate", { x, scale })) }), { ends: ["simulate", "skip"] })`,
    ),
  );
  await go({ type: "step" });
  await expect(edit({ xs: [10] })).rejects.toThrow(/already made its Sends from xs.*fork at step 0/);
  await edit({ scale: 10, note: "for later" });
  await run.continue();
  expect(await run.result()).toEqual([40, 90, 160]);
  // The third starts once one of the others has ended.
  await expect(forkInWindow(home, run.id, "task.000003", { scale: 5 })).rejects.toThrow(
    "some of them have begun. Fork at step 1",
  );
});

test("a fork's edit reaches the Sends of format 1, is shown at its step, and is kept by a fork from there", async () => {
  const stored = path.join(ROOT, "test", "fixtures", "format-1", "fan-out");
  const home = workspace({ "campaign.ts": fs.readFileSync(path.join(stored, "campaign.ts"), "utf8") });
  fs.cpSync(path.join(stored, "runs"), home.path(".flowscope", "runs"), { recursive: true });
  const [parent] = fs.readdirSync(path.join(stored, "runs"));
  const child = await home.json("fork", parent, "--at", "1", "--state", "xs=[10,20]");
  expect(child.result).toEqual({ xs: [10, 20], ys: [100, 400], total: 500 });
  const grandchild = await home.json("fork", child.id, "--at", "1", "--state", "ys=[1]");
  expect(grandchild.result).toEqual({ xs: [10, 20], ys: [1, 100, 400], total: 501 });
  expect((await home.json("fork", grandchild.id, "--at", "1")).result).toEqual(grandchild.result);

  const queries = await windowOn(home, child.id);
  const view = (await queries.state(`${child.id}/1`))!;
  expect(view).toMatchObject({
    step: 1,
    part: "before",
    edits: [{ notes: [expect.stringContaining("2 in place of 3")] }],
  });
  expect(
    JSON.parse(await queries.valueText(view.run, { of: "step", step: 1, part: "before" }, [])).xs,
  ).toEqual([10, 20]);
  expect((await queries.state(`${child.id}/0`))!.edits).toEqual([]);
  expect((await queries.stateFields(`${parent}/1`))[0].warnings).toEqual([
    expect.stringContaining("may have already read xs"),
  ]);

  await expect(forkInWindow(home, child.id, "3", { total: 0 })).rejects.toThrow(
    "before it came to its fork point",
  );
  expect(fs.readdirSync(home.path(".flowscope", "runs"))).toHaveLength(4);
});

test("an edit of a key that a router has read says so first, and one that a subgraph has copied is refused", async () => {
  const home = workspace({
    "c.ts": graphSource(`
const tick = task({ name: "tick" }, (n: number) => n + 1);
const State = z.object({ n: z.number(), by: z.number().transform((by) => by * 2) });
const inner = new StateGraph(z.object({ n: z.number() })).addNode("deep", async ({ n }) => ({ n: await tick(n) })).addEdge(START, "deep").compile();
const graph = new StateGraph(State)
  .addNode("count", ({ n }) => (console.error("counting"), { n: n + 1 }))
  .addNode("inner", inner)
  .addEdge(START, "count").addConditionalEdges("count", ({ n }) => (n < 2 ? "count" : "inner")).compile();
export default campaign({ name: "c", backends: { i: inline() }, run: () => runGraph(graph, { n: 0, by: 0 }).catch(() => "caught") });`),
  });
  const { id } = await home.json("run", "c.ts");
  const warnings = (await (await windowOn(home, id)).stateFields(`${id}/1`)).map(
    ({ warnings }) => warnings.length,
  );
  expect(warnings).toEqual([1, 0]);

  const { stdout, stderr } = await home.flowscope(
    "fork",
    id,
    "--at",
    "1",
    "--state",
    "n=40",
    "--state",
    "by=1",
    "--json",
  );
  expect(stderr).toMatch(
    /router after count has already read n, and its choice stands.*fork at step 0[^]*counting/,
  );
  expect(JSON.parse(stdout).result).toEqual({ n: 42, by: 2 });
  expect((await home.json("fork", JSON.parse(stdout).id, "--at", "1")).result).toEqual({ n: 42, by: 2 });

  const inside = await home.flowscope("fork", id, "--at", "task.000001", "--state", "n=40");
  expect(inside.stderr).toMatch(/own copy of n.*Fork at step 2/);
  expect(inside.code).toBe(2);
});

test("a fork's edit goes to the cycle that was forked, and not to one beside it", async () => {
  const home = workspace({
    "c.ts": graphSource(`
const turn = async (line) => { while (!fs.readFileSync(here("log"), "utf8").includes(line)) await sleep(5); };
const graph = new StateGraph(Annotation.Root({ metal: Annotation(), x: Annotation() }))
  .addNode("first", async ({ metal }) => (log(metal + " first"), metal === "Cu" && (await turn("Ni second")), {}))
  .addNode("second", ({ metal }) => (log(metal + " second"), {}))
  .addEdge(START, "first").addEdge("first", "second").compile();
export default campaign({ name: "c", run: () => Promise.all(["Cu", "Ni"].map(async (metal) => (await runGraph(graph, { metal, x: 1 })).x)) });`),
  });
  const { id } = await home.json("run", "c.ts");
  expect((await home.json("fork", id, "--at", "2", "--state", "x=5")).result).toEqual([1, 5]);
});
