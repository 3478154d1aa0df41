import { expect, test } from "vitest";
import { graphSource, source } from "../../test/sources.ts";
import { workspace } from "../../test/workspace.ts";

test("a run that is extended keeps its defaults and its early reads of an agent, and makes its last read anew", async () => {
  const home = workspace({
    "c.ts": source(`
class Tally extends Agent { state = { sum: 0 }; add(x) { this.state.sum += x; } read() { return this.state.sum; } }
const simulate = task({ name: "simulate" }, (x, seed, tally) => { log("simulate " + x); return tally.add(x); });
export default campaign({ name: "c", backends: { i: inline() },
  settings: z.object({ fail: z.boolean().default(false), budget: z.number().default(2), seed: z.number().default(() => Math.random()),
    noise: z.object({ phase: z.number() }).default(() => ({ phase: Math.random() })) }),
  async run({ settings: { budget, seed, noise, fail } }) {
    const tally = await launch(Tally);
    const before = await tally.read();
    for (let x = 1; x <= budget; x++) await simulate(x, seed + noise.phase, tally);
    if (fail) throw new Error("As planned.");
    return { before, after: await tally.read(), seed };
  } });`),
  });
  const { seed, ...first } = (await home.json("run", "c.ts")).result;
  expect(first).toEqual({ before: 0, after: 3 });
  const { stdout, stderr } = await home.flowscope("resume", "last", "--budget", "3");
  expect(JSON.parse(stdout)).toEqual({ before: 0, after: 6, seed });
  expect(stderr).toContain(`The setting seed stays ${seed}`);
  expect(stderr).toContain("The setting noise.phase stays");
  expect((await home.flowscope("resume", "last", "--budget", "4", "--fail")).stderr).toContain("As planned.");
  expect((await home.json("resume", "last", "--no-fail")).result).toEqual({ before: 0, after: 10, seed });
  expect(home.lines("log")).toEqual(["simulate 1", "simulate 2", "simulate 3", "simulate 4"]);
});

test("a last read that a longer run makes at the same point keeps its value through every resume", async () => {
  const home = workspace({
    "c.ts": source(`
class Tally extends Agent { state = { sum: 0 }; add(x) { this.state.sum += x; } read() { return this.state.sum; } }
export default campaign({ name: "c", backends: { i: inline() }, settings: z.object({ budget: z.number() }),
  async run({ settings: { budget } }) {
    const [tally, sums] = [await launch(Tally), []];
    // Replay asks for this first, although it ended last.
    let release;
    const released = new Promise((resolve) => (release = resolve));
    if (budget > 1) task({ name: "beside" }, () => released)();
    for (let x = 1; x <= budget; x++) sums.push(await tally.add(x).then(() => tally.read()));
    release();
    return sums;
  } });`),
  });
  await home.json("run", "c.ts", "--budget", "1");
  await home.json("resume", "last", "--budget", "2");
  expect((await home.json("resume", "last", "--budget", "3")).result).toEqual([1, 3, 6]);
});

test("a last read is made anew after a change by a node that ended before its cycle was cut short", async () => {
  const home = workspace({
    "c.ts": graphSource(`
class Tally extends Agent { state = { sum: 0 }; add(x) { this.state.sum += x; } read() { return this.state.sum; } }
export default campaign({ name: "c", backends: { i: inline() },
  settings: z.object({ cycles: z.number(), fail: z.boolean().default(false) }),
  async run({ settings: { cycles, fail } }) {
    const tally = await launch(Tally);
    const graph = new StateGraph(Annotation.Root({ x: Annotation }))
      .addSequence([["add", ({ x }) => tally.add(x)], ["check", () => { if (fail) throw new Error("As planned."); }]])
      .addEdge(START, "add").compile();
    for (let x = 1; x <= cycles; x++) await runGraph(graph, { x });
    return tally.read();
  } });`),
  });
  await home.json("run", "c.ts", "--cycles", "1");
  expect((await home.flowscope("resume", "last", "--cycles", "2", "--fail")).stderr).toContain("As planned.");
  expect((await home.json("resume", "last", "--no-fail")).result).toBe(3);
});
