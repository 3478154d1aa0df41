import { expect, test } from "vitest";
import { paused } from "./paused-run.ts";
import { graphSource, source } from "./sources.ts";
import { until } from "./workspace.ts";

const LOOP = graphSource(`
const State = z.object({ n: z.number(), note: z.string().default("") });
const inner = new StateGraph(State).addNode("deep", () => { log("deep"); return {}; }).addEdge(START, "deep").compile();
const graph = new StateGraph(State)
  .addNode("count", ({ n }) => { log("count " + n); return { n: n + 1 }; })
  .addNode("left", () => { log("left"); return {}; })
  .addNode("right", inner)
  .addEdge(START, "count").addEdge("count", "left").addEdge("count", "right").compile();
export default campaign({ name: "c", async run() {
  let state = { n: 0 };
  while (state.n < 5) state = await runGraph(graph, state);
  return state.n;
} });`);

test("a graph steps by node and by cycle, breaks on a condition, and takes an edit", async () => {
  const { home, run, record, send, go } = await paused(LOOP);
  expect(record.refresh().run.pause).toMatchObject({ reason: "start", step: 0, nodes: ["count"] });
  expect(home.lines("log")).toEqual([]);
  expect(await go({ type: "step" })).toMatchObject({ step: 1, nodes: ["left", "right"] });
  expect(await go({ type: "step" })).toMatchObject({ step: 1, nodes: ["right:deep"], editable: false });
  await expect(send({ type: "edit", state: { n: 1 } })).rejects.toThrow("top-level graph");
  expect(await go({ type: "stepCycle" })).toMatchObject({ cycle: 1, step: 2 });
  expect(home.lines("log")).toEqual(["count 0", "left", "deep"]);

  const breakAt = (condition: string) =>
    send({ type: "controls", controls: { breakpoints: [{ node: "count", condition }] } });
  await expect(breakAt("n <")).rejects.toThrow("no expression");
  await breakAt("n === 2");
  expect(await go({ type: "continue" })).toMatchObject({ reason: "breakpoint", cycle: 2, step: 4 });

  await expect(send({ type: "edit", state: { n: "many" } })).rejects.toThrow("refuses this value of n");
  await expect(send({ type: "edit", state: { m: 1 } })).rejects.toThrow("Its keys are n, note");
  await send({ type: "edit", state: { n: 40 } });
  expect(run.status()).toBe("paused");
  await run.continue();
  expect(await run.result()).toBe(41);
  expect(home.lines("log").filter((line) => line.startsWith("count"))).toEqual([
    "count 0",
    "count 1",
    "count 40",
  ]);
  expect(record.refresh().tables.all("edits")).toMatchObject([{ step: 4, value: { n: 40 } }]);
  expect(run.spans().filter(({ status }) => status === "error")).toEqual([]);
});

test("a pause just as nodes end, many times, starts nothing new and loses no step", async () => {
  const { home, run } = await paused(
    graphSource(`
const tick = task({ name: "tick" }, async (name: string) => { log(name); await sleep(1); });
const State = Annotation.Root({ n: Annotation() });
const inner = new StateGraph(State).addNode("b", async ({ n }) => (await tick("b" + n), {})).addEdge(START, "b").compile();
const graph = new StateGraph(State)
  .addNode("a", async ({ n }) => (await tick("a" + n), {}))
  .addNode("inner", inner)
  .addNode("next", ({ n }) => ({ n: n + 1 }))
  .addEdge(START, "a").addEdge(START, "inner").addEdge(["a", "inner"], "next").compile();
export default campaign({ name: "c", backends: { i: inline() }, async run() {
  let state = { n: 0 };
  while (!exists("enough")) state = await runGraph(graph, state);
  return state.n;
} });`),
  );
  for (let round = 0; round < 25; round++) {
    await run.continue();
    await run.pause();
    expect(run.status()).toBe("paused");
  }
  home.write("enough");
  await run.continue();
  const cycles = await run.result();
  const expected = Array.from({ length: cycles }, (_, n) => [`a${n}`, `b${n}`]).flat();
  expect(home.lines("log").sort()).toEqual(expected.sort());
  expect(run.states().map(({ step }) => step)).toEqual(Array.from({ length: cycles * 2 }, (_, step) => step));
  let held = false;
  for (const { t, state } of home.journal(run.id)) {
    if (t === "pause" || t === "continue") held = t === "pause";
    expect(held && t === "node" && state === "running").toBe(false);
  }
});

test("a run pauses on a rejected proposal, and on a failed step that can then be tried again", async () => {
  const { home, run, send, go } = await paused(
    graphSource(`
const ask = task({ name: "ask" }, (n: number) => { log("ask " + n); return n; });
const fragile = task({ name: "fragile" }, () => { log("fragile"); if (!exists("mended")) throw new Error("no licence"); return 1; });
const graph = new StateGraph(Annotation.Root({ x: Annotation() }))
  .addNode("plan", async () => ({ x: (await accept("plan", (earlier) => ask(earlier.length), { maxAttempts: 2, checks: { positive: (n) => n > 0 } })).value }))
  .addNode("use", async ({ x }) => ({ x: x + (await ask(7)) + (await fragile()) }))
  .addEdge(START, "plan").addEdge("plan", "use").compile();
export default campaign({ name: "c", backends: { i: inline() }, run: () => runGraph(graph, {}) });`),
  );
  await send({ type: "controls", controls: { pauseOnRejection: true, pauseOnFailure: true } });
  expect(await go({ type: "continue" })).toMatchObject({
    reason: "rejection",
    detail: expect.stringContaining("positive"),
  });
  expect(home.lines("log")).toEqual(["ask 0"]);
  expect(await go({ type: "continue" })).toMatchObject({ reason: "failure", nodes: ["use"] });
  home.write("mended");
  await send({ type: "retry" });
  expect(await run.result()).toEqual({ x: 9 });
  expect(home.lines("log")).toEqual(["ask 0", "ask 1", "ask 7", "fragile", "fragile"]);
});

test("a graph's own interruptBefore pauses it, and its question is answered from a terminal", async () => {
  const { home, run, send, go } = await paused(
    graphSource(`
const graph = new StateGraph(Annotation.Root({ x: Annotation() }))
  .addNode("a", () => ({ x: 1 }))
  .addNode("b", ({ x }) => ({ x: x + interrupt("How much?") }))
  .addEdge(START, "a").addEdge("a", "b").compile({ interruptBefore: ["b"] });
export default campaign({ name: "c", run: () => runGraph(graph, {}) });`),
  );
  expect(await go({ type: "continue" })).toMatchObject({ reason: "breakpoint" });
  expect(await go({ type: "continue" })).toMatchObject({
    reason: "question",
    value: ["How much?"],
    nodes: ["b"],
  });
  await expect(send({ type: "continue" })).rejects.toThrow("waiting for an answer");
  expect(await home.json("resume", run.id, "--answer", "4")).toMatchObject({
    status: "done",
    result: { x: 5 },
  });
});

test("with no graph a run steps at its submissions, lets running tasks finish, and stops while paused", async () => {
  const { home, run } = await paused(
    source(`
const work = task({ name: "work" }, async (n: number) => { log("start " + n); await gate("go"); return n; });
export default campaign({ name: "c", backends: { i: inline() }, run: () => Promise.all([0, 1, 2].map((n) => work(n))) });`),
  );
  const states = () =>
    run
      .components()
      .map(({ state }) => state)
      .join(" ");
  await run.step();
  await until(() => states() === "running pending pending");
  home.write("go");
  await until(() => states() === "done pending pending");
  expect(run.status()).toBe("paused");
  await run.cancel();
  expect([run.status(), states()]).toEqual(["cancelled", "done cancelled cancelled"]);
  expect((await home.json("resume", run.id)).result).toEqual([0, 1, 2]);
  expect(home.lines("log")).toEqual(["start 0", "start 1", "start 2"]);
});
