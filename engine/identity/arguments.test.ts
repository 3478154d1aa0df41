// Work is known by its arguments, and only then by its place.
import { expect, test } from "vitest";
import { graphSource, source } from "../../test/sources.ts";
import { resumable } from "./fixtures/resumable.ts";

const STUDY = `
const relax = task({ name: "relax" }, (metal) => (log(metal), "a of " + metal));
const graph = new StateGraph(Annotation.Root({ metal: Annotation, out: Annotation }))
  .addNode("study", async ({ metal }, config) => ({ out: await relax(metal ?? config.configurable.metal) }))
  .addEdge(START, "study").compile();`;

const overMetals = (body: string, options = "") => `
export default campaign({ name: "c", backends: { i: inline() }, ${options} async run() {
  const found = {};
  for (const metal of fs.readFileSync(here("metals"), "utf8").split(" ")) { ${body} }
  return found;
} });`;

const EACH_ITS_OWN = { Al: "a of Al", Cu: "a of Cu", Ni: "a of Ni" };

test("a metal that --retry-failed brings back gets its own cycle, and so do the others", async () => {
  const prepare = `const prepare = task({ name: "prepare" }, (metal) => { if (metal === "Al" && !exists("up")) throw new Error("node down"); });`;
  const body = `try { await prepare(metal); } catch { continue; } found[metal] = (await runGraph(graph, { metal })).out;`;
  const run = await resumable(graphSource(STUDY + prepare + overMetals(body)), { metals: "Al Cu Ni" });
  run.home.write("up");
  expect(await run.resume("--retry-failed")).toMatchObject({
    result: EACH_ITS_OWN,
    ran: ["Al"],
    changes: [],
  });
});

test.each([
  ["a cycle's input", "(await runGraph(graph, { metal })).out", 'input.metal was "Cu", and is now "Al"'],
  [
    "configurable",
    "(await runGraph(graph, {}, { configurable: { metal } })).out",
    "configurable.metal differs",
  ],
])(
  "a metal added in front, in %s, stops the resume, and rerun gives each its own",
  async (_where, call, path) => {
    const run = await resumable(graphSource(STUDY + overMetals(`found[metal] = ${call};`)), {
      metals: "Cu Ni",
    });
    run.home.write("metals", "Al Cu Ni");
    const stopped = await run.resume();
    expect(stopped).toMatchObject({ code: 1, status: "failed", error: { name: "ReplayStopped" }, ran: [] });
    expect(stopped.stderr).toContain(path);
    expect(stopped.stderr).toContain("Earlier result");
    expect((await run.show()).earlierResults).toMatchObject([{ result: { Cu: "a of Cu", Ni: "a of Ni" } }]);
    expect(await run.resume("--on-change", "rerun")).toMatchObject({
      result: EACH_ITS_OWN,
      ran: ["Al"],
      changes: [],
    });
  },
);

test("the same in an agent's launch arguments; keep never stops, and names what it kept", async () => {
  const agent = `class Study extends Agent { constructor(metal) { super(); this.state = { metal }; } relax() { log(this.state.metal); return "a of " + this.state.metal; } }`;
  const body = "found[metal] = await (await launch(Study, { args: [metal] })).relax();";
  const run = await resumable(source(agent + overMetals(body)), { metals: "Cu Ni" });
  run.home.write("metals", "Al Cu Ni");
  expect((await run.resume()).error.message).toContain('arguments[0] was "Cu", and is now "Al"');
  const kept = await run.resume("--on-change", "keep");
  expect(kept).toMatchObject({ status: "done", changes: [{ uid: "service.000001", verdict: "kept" }] });
  expect((await run.resume("--on-change=rerun")).result).toEqual(EACH_ITS_OWN);
  expect(await run.resume("--on-change", "stop")).toMatchObject({ result: EACH_ITS_OWN, ran: [] });
});

test("with a block for each metal only the new one runs, also when the resume is cut short after it", async () => {
  const relax = `const relax = task({ name: "relax" }, (metal) => (log(metal), "a of " + metal));`;
  const body = `found[metal] = await block("study", (one) => relax(one))(metal); if (exists("halt")) process.exit(1);`;
  const run = await resumable(source(relax + overMetals(body)), { metals: "Cu Ni" });
  run.home.write("metals", "Al Cu Ni");
  run.home.write("halt");
  expect((await run.resume()).ran).toEqual(["Al"]);
  run.remove("halt");
  expect(await run.resume()).toMatchObject({ result: EACH_ITS_OWN, ran: [], changes: [] });
  const { components, unclaimed } = await run.show();
  expect(new Set(components.filter(({ kind }) => kind === "task").map(({ parent }) => parent)).size).toBe(3);
  expect(unclaimed).toEqual([]);
});

test("a result that one metal's block took from another's is named, and the next resume gives it back", async () => {
  const body = `found[metal] = await block("study", (one) => task({ name: "solve" }, () => "a of " + one)())(metal);`;
  const run = await resumable(source(overMetals(body)), { metals: "Cu Ni" });
  run.home.write("metals", "Al Cu Ni");
  expect((await run.resume()).changes).toMatchObject([{ uid: "task.000001", cause: "shared" }]);
  expect(await run.resume("--on-change", "rerun")).toMatchObject({ result: EACH_ITS_OWN, changes: [] });
});

test("a clock in a cycle's input is kept and named, stops a campaign that asks for that, and repeats no task", async () => {
  const body = "found[metal] = (await runGraph(graph, { metal, out: Date.now() })).out;";
  const run = await resumable(
    graphSource(STUDY + overMetals(body, 'onChange: exists("strict") ? "stop" : undefined,')),
    { metals: "Cu" },
  );
  const kept = await run.resume();
  expect(kept).toMatchObject({
    result: { Cu: "a of Cu" },
    changes: [{ cause: "arguments", verdict: "kept" }],
  });
  expect(kept.stderr).toMatch(/no longer fits.*input\.out was \d+/);
  expect((await run.home.flowscope("show", "last")).stdout).toMatch(/no longer fits.*input\.out was \d+/);
  run.home.write("strict");
  expect((await run.resume()).error.name).toBe("ReplayStopped");
  expect(await run.resume("--on-change", "rerun")).toMatchObject({ status: "done", ran: [], changes: [] });
});

test("an argument's class counts, also through a future, and another order of keys is named", async () => {
  const run = await resumable(
    source(`
class Celsius { constructor(degrees) { this.degrees = degrees; } }
class Kelvin { constructor(degrees) { this.degrees = degrees; } }
const heat = task({ name: "heat" }, (t) => (log("heat"), t instanceof Celsius ? t.degrees + 273 : t.degrees));
const twice = task({ name: "twice" }, (t) => 2 * t);
const poscar = task({ name: "poscar" }, (counts) => (log("poscar"), Object.keys(counts).join()));
export default campaign({ name: "c", backends: { i: inline() }, run: () => Promise.all([
  twice(heat(exists("celsius") ? new Celsius(300) : new Kelvin(300))),
  poscar(exists("swapped") ? { Ni: 1, Cu: 3 } : { Cu: 3, Ni: 1 }),
]) });`),
  );
  run.home.write("celsius");
  expect(await run.resume()).toMatchObject({ result: [1146, "Cu,Ni"], ran: ["heat"], changes: [] });
  run.remove("celsius");
  run.home.write("swapped");
  const kept = await run.resume();
  expect(kept).toMatchObject({ result: [600, "Cu,Ni"], ran: [] });
  expect(kept.stderr).toContain(
    "the keys of arguments[0] were in the order Cu, Ni, and are now in the order Ni, Cu",
  );
  expect(await run.resume("--on-change", "rerun")).toMatchObject({ result: [600, "Ni,Cu"], ran: ["poscar"] });
});

test("a setting named like a later flag keeps that flag, and wrong values are refused with nothing recorded", async () => {
  const run = await resumable(
    source(`
const echo = task({ name: "echo" }, (x) => (log("echo"), x));
export default campaign({ name: "c", backends: { i: inline() }, settings: z.object({ rerun: z.boolean().default(false) }),
  run: block("all", ({ settings }) => echo(settings.rerun)) });`),
  );
  expect((await run.resume("--rerun")).result).toBe(true);
  expect(await run.resume("--flowscope-rerun", "task.000002")).toMatchObject({ result: true, ran: ["echo"] });
  const { length } = run.journal();
  for (const [words, message] of [
    ["--on-change always", "stop, keep or rerun"],
    ["--flowscope-rerun task.000009", 'no "task.000009"'],
    ["--flowscope-rerun block.000001", "a task inside it"],
  ]) {
    const refused = await run.home.flowscope("resume", "last", ...words.split(" "));
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(run.journal()).toHaveLength(length);
});
