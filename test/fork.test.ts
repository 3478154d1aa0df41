import fs from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openRun } from "../dist/api.js";
import { graphSource, source } from "./sources.ts";
import { Workspace, workspace } from "./workspace.ts";

const home = new Workspace({
  "c.ts": graphSource(`
import { ReducedValue, StateSchema } from "@langchain/langgraph";
class Tally extends Agent { state = { sum: 0 }; async add(x: number) { log("add " + x); return (this.state.sum += x); } }
const grow = task({ name: "grow" }, (x: number, by: number) => { log("grow " + x + " by " + by); return x + by; });
const State = new StateSchema({ x: z.number(), trail: new ReducedValue(z.array(z.number()).default(() => []), { reducer: (a, b) => a.concat(b) }) });
export default campaign({ name: "c", settings: z.object({ by: z.number().default(1), cycles: z.number().default(2) }), backends: { i: inline() },
  async run({ settings }) {
    const tally = await launch(Tally);
    const graph = new StateGraph(State)
      .addNode("grow", async ({ x }) => ({ x: await grow(x, settings.by) }))
      .addNode("note", async ({ x }) => ({ trail: [await tally.add(x)] }))
      .addEdge(START, "grow").addEdge("grow", "note").compile();
    let state = { x: 0, trail: [] };
    for (let cycle = 0; cycle < settings.cycles; cycle++) state = await runGraph(graph, state);
    return state;
  } });`),
});
let parent;

beforeAll(async () => {
  parent = await home.json("run", "c.ts");
  expect(parent.result).toEqual({ x: 2, trail: [1, 3] });
});
afterAll(() => home.remove());

async function fork(from: string, ...words: string[]) {
  home.write("log");
  return { ...(await home.json("fork", from, ...words)), ran: home.lines("log") };
}

test("an edit replaces a value whatever its reducer, the agent is as it was, and a fork forks again", async () => {
  const child = await fork(parent.id, "--at", "3", "--state", "x=10", "--state", "trail=[7]");
  expect(child).toMatchObject({ result: { x: 10, trail: [7, 11] }, ran: ["add 10"] });
  const states = async ({ id }) =>
    (await openRun(id, { workspace: home.dir })).states().map(({ state }) => state.x);
  expect(await states(child)).toEqual([1, 1, 2, 10]);
  expect(await states(parent)).toEqual([1, 1, 2, 2]);
  const grandchild = await fork(child.id, "--at", "4", "--cycles", "3");
  expect(grandchild).toMatchObject({
    result: { x: 11, trail: [7, 11, 22] },
    ran: ["grow 10 by 1", "add 11"],
  });
  expect((await home.json("show", grandchild.id)).fork).toEqual({ parent: child.id, step: 4, uid: null });
});

test("a fork at a task runs it anew, with the changed settings", async () => {
  const child = await fork(parent.id, "--at", "task.000002", "--by", "5");
  expect(child).toMatchObject({ result: { x: 6, trail: [1, 7] }, ran: ["grow 1 by 5", "add 6"] });
});

test("a fork that ends before its fork point fails, and says so", async () => {
  const child = await fork(parent.id, "--at", "2", "--cycles", "1");
  expect(child).toMatchObject({
    status: "failed",
    error: { message: expect.stringContaining("before it came to its fork point") },
  });
});

test.each([
  [["--at", "9"], "from 0 to 4"],
  [["--at", "task.000099"], 'no component "task.000099"'],
  [["--at", "1", "--state", "y=1"], "Its keys are x, trail"],
  [["--at", "2", "--state", 'x="far"'], "refuses this value of x"],
  [["--at", "4", "--state", "x=1"], "before it came to its fork point"],
  [["--at", "1", "--state", "x=far"], "needs JSON"],
])("fork %j is refused, and makes no run", async (words, message) => {
  const before = fs.readdirSync(home.runDir(""));
  expect(await home.flowscope("fork", parent.id, ...words)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(fs.readdirSync(home.runDir(""))).toEqual(before);
});

test("a campaign with no graph forks at a task, from a program", async () => {
  const own = workspace({
    "c.ts": source(`
const next = task({ name: "next" }, (x: number) => { log(x); return x + 1; });
export default campaign({ name: "c", backends: { i: inline() }, run: async () => next(await next(await next(0))) });`),
  });
  const run = await openRun((await own.json("run", "c.ts")).id, { workspace: own.dir });
  const child = await run.fork({ at: "task.000002" });
  expect(await child.result()).toBe(3);
  expect(own.lines("log")).toEqual(["0", "1", "2", "1", "2"]);
  expect(child.components().map(({ reused }) => reused)).toEqual([true, false, false]);
});

test("a run that was moved to another disk, and linked to, can be forked", async ({
  skip,
  onTestFinished,
}) => {
  const own = workspace({
    "c.ts": source(`
const long = task({ name: "long" }, (letter: string) => letter.repeat(100_000));
export default campaign({ name: "c", backends: { i: inline() }, run: async () => (await long("a")).length + (await long("b")).length });`),
  });
  const device = (folder: string) => fs.statSync(folder, { throwIfNoEntry: false })?.dev;
  skip([undefined, device(own.dir)].includes(device("/dev/shm")), "there is no second file system");
  const { id } = await own.json("run", "c.ts");
  const moved = fs.mkdtempSync("/dev/shm/flowscope-test-");
  onTestFinished(() => fs.rmSync(moved, { recursive: true }));
  fs.cpSync(own.runDir(id), moved, { recursive: true });
  fs.rmSync(own.runDir(id), { recursive: true });
  fs.symlinkSync(moved, own.runDir(id));
  expect(fs.readdirSync(`${moved}/values`)).not.toEqual([]);
  expect((await own.json("fork", id, "--at", "task.000002")).result).toBe(200_000);
});
