import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { openRun } from "../dist/api.js";
import { graphSource, source } from "./sources.ts";
import { until, workspace, type Workspace } from "./workspace.ts";

/** Starts the campaign, and kills it once `ready` holds for its journal. */
async function killed(home: Workspace, ready: (records: any[]) => unknown) {
  const running = home.start(["run", "c.ts"]);
  const id = await running.id();
  await until(() => ready(home.journal(id)));
  running.child.kill("SIGKILL");
  await running.ended;
  return id;
}

const ended = (count: number) => (records: any[]) =>
  records.filter(({ t, uid }) => t === "end" && uid.startsWith("task.")).length >= count;

test("two chains that end in the other order after a resume each get their own result", async () => {
  const home = workspace({
    "c.ts": source(`
const a = task({ name: "a" }, async (x: string) => { await gate(x); log("a " + x); return x + "1"; });
const b = task({ name: "b" }, async (x: string) => { await gate(x); log("b " + x); return x + "2"; });
const chain = async (x: string) => b(await a(x));
export default campaign({ name: "c", backends: { i: inline() }, run: () => Promise.all([chain("x"), chain("y")]) });`),
    y: "",
    y1: "",
  });
  const id = await killed(home, ended(2));
  expect((await home.json("show", id)).status).toBe("interrupted");
  home.write("x");
  home.write("x1");
  expect(await home.json("resume", id)).toMatchObject({ id, status: "done", result: ["x12", "y12"] });
  expect(home.lines("log")).toEqual(["a y", "b y1", "a x", "b x1"]);
});

test("finished work in a subgraph and in a parallel branch is kept, in one trace", async () => {
  const home = workspace({
    "c.ts": graphSource(`
const work = task({ name: "work" }, async (name: string) => { if (name === "slow") await gate("go"); log(name); return name; });
const State = Annotation.Root({ seen: list() });
const inner = new StateGraph(State)
  .addNode("first", async () => ({ seen: [await work("first")] }))
  .addNode("second", async () => ({ seen: [await work("quick"), await work("slow")] }))
  .addEdge(START, "first").addEdge("first", "second").compile();
const graph = new StateGraph(State)
  .addNode("inner", inner)
  .addNode("beside", async () => { log("beside's node"); return { seen: [await work("beside")] }; })
  .addEdge(START, "inner").addEdge(START, "beside").compile();
export default campaign({ name: "c", backends: { i: inline() },
  async run() { metric("before", 1); return (await runGraph(graph, {})).seen.sort(); } });`),
  });
  const besideWrote = (records: any[]) =>
    records.some(({ t, source: from }) => t === "edge" && from === "beside");
  const id = await killed(home, (records) => ended(3)(records) && besideWrote(records));
  home.write("go");
  const { result } = await home.json("resume", id);
  expect(result).toEqual(["beside", "first", "quick", "slow"]);
  expect(home.lines("log").sort()).toEqual(["beside", "beside's node", "first", "quick", "slow"]);
  const run = await openRun(id, { workspace: home.dir });
  const reused = Object.fromEntries(run.components().map((row) => [row.args[0], row.reused]));
  expect(reused).toEqual({ first: true, beside: true, quick: true, slow: false });
  expect(run.metrics()).toHaveLength(1);
  expect(run.spans().filter(({ parent }) => parent === null)).toHaveLength(1);
  expect((await home.json("show", id)).unclaimed).toEqual([]);
});

const staged = (fit: string, options = "") =>
  source(`
import { factor } from "./factor.ts";
const simulate = task({ name: "simulate" ${options} }, (x: number) => { log("simulate " + x); return x * factor; });
const flaky = task({ name: "flaky" }, () => { log("flaky"); if (!exists("steady")) throw new Error("diverged"); return "ok"; });
const fit = task({ name: "fit" }, (ys: number[]) => { log("fit"); ${fit} });
export default campaign({ name: "c", settings: z.object({ budget: z.number().default(2) }), backends: { i: inline() },
  async run({ settings }) {
    const side = await flaky().catch((error) => error.message);
    const ys = await Promise.all(Array.from({ length: settings.budget }, (_, x) => simulate(x)));
    return { side, sum: await fit(ys) };
  } });`);
const SUM = "return ys.reduce((a, b) => a + b);";

test("a fixed bug, a raised budget, --retry-failed and a new version each run only what they must", async () => {
  const home = workspace({ "c.ts": staged("return ys.sum();"), "factor.ts": "export const factor = 10;" });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: home.dir, encoding: "utf8" }).trim();
  git("init", "-q");
  git(
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "-qm",
    "Start",
    "--allow-empty",
  );
  const { id, status } = await home.json("run", "c.ts");
  expect(status).toBe("failed");
  const resume = async (...flags: string[]) => {
    home.write("log");
    const { stdout, stderr } = await home.flowscope("resume", id, ...flags);
    return { result: JSON.parse(stdout), ran: home.lines("log"), stderr };
  };

  home.write("c.ts", staged(SUM));
  home.write("steady");
  expect(await resume()).toEqual({
    result: { side: "diverged", sum: 10 },
    ran: ["fit"],
    stderr: expect.stringContaining("Changed since it last ran: c.ts\n"),
  });
  const raised = await resume("--budget", "3");
  expect(raised).toMatchObject({ result: { sum: 30 }, ran: ["simulate 2", "fit"] });
  expect(raised.stderr).not.toContain("Changed since");
  expect(await resume("--retry-failed")).toMatchObject({ result: { side: "ok", sum: 30 }, ran: ["flaky"] });

  home.write("factor.ts", "export const factor = 100;");
  home.write("c.ts", staged(SUM, ', version: "2"'));
  expect(await resume()).toMatchObject({
    result: { sum: 300 },
    ran: ["simulate 0", "simulate 1", "simulate 2", "fit"],
    stderr: expect.stringContaining("Replay never asked for 5"),
  });
  expect((await home.json("show", id)).provenance).toMatchObject({
    gitCommit: git("rev-parse", "HEAD"),
    versions: { node: process.versions.node },
    sources: { "factor.ts": expect.stringMatching(/^[0-9a-f]{64}$/) },
  });
});

test("of several resumes at once, one owns the run and the others name it", async () => {
  const home = workspace({
    "c.ts": source(`
const wait = task({ name: "wait" }, async () => { log(process.pid); await gate("go"); });
export default campaign({ name: "c", backends: { i: inline() }, run: () => wait() });`),
  });
  const id = await killed(home, () => home.lines("log").length === 1);
  const rivals = [1, 2, 3].map(() => home.start(["resume", id]));
  await until(
    () => rivals.filter(({ child }) => child.exitCode !== null).length === 2 && home.lines("log")[1],
  );
  home.write("go");
  const outcomes = await Promise.all(rivals.map((rival) => rival.ended));
  const [, owner, ...more] = home.lines("log");
  expect(more).toEqual([]);
  const refused = outcomes.filter(({ code }) => code === 2).map(({ stderr }) => stderr);
  expect(refused).toEqual(Array(2).fill(expect.stringContaining(`owned by process ${owner}`)));
});

test("a graph's questions wait with no process, take false and null for answers, and are no error", async () => {
  const home = workspace({
    "c.ts": graphSource(`
const costly = task({ name: "costly" }, () => { log("costly"); return 3; });
const State = Annotation.Root({ answers: list() });
const inner = new StateGraph(State).addNode("deep", () => ({ answers: [interrupt("Sure?")] })).addEdge(START, "deep").compile();
const graph = new StateGraph(State)
  .addNode("ask", asNode("ask", async () => ({ answers: [interrupt({ spend: await costly() })] })))
  .addNode("inner", async () => inner.invoke({}))
  .addEdge(START, "ask").addEdge("ask", "inner").compile();
export default campaign({ name: "c", backends: { i: inline() }, run: () => runGraph(graph, {}) });`),
  });
  const { id, ...first } = await home.json("run", "c.ts");
  expect(first).toMatchObject({ status: "paused", questions: [{ spend: 3 }], error: null });
  expect(await home.flowscope("resume", id, "--answer", "yes")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs JSON"),
  });
  expect(await home.json("resume", id, "--answer", "false")).toMatchObject({
    status: "paused",
    questions: ["Sure?"],
  });
  await home.flowscope("cancel", id);
  expect((await home.json("show", id)).status).toBe("cancelled");
  expect(await home.json("resume", id)).toMatchObject({ status: "paused", questions: ["Sure?"] });
  expect((await home.json("resume", id, "--answer", "null")).result).toEqual({ answers: [false, null] });
  expect(home.lines("log")).toEqual(["costly"]);
  const { stdout } = await home.flowscope("export", id, "--format", "otlp");
  expect(stdout).toContain("block ask");
  expect(stdout).not.toMatch(/"code":2/);
  expect(new Set(stdout.match(/"traceId":"\w+"/g)).size).toBe(1);
  expect((await home.flowscope("resume", id, "--answer", "1")).stderr).toContain("not waiting for an answer");
});

test("NaN, dates, typed arrays and big integers in a graph's state come back exactly", async () => {
  const home = workspace({
    "c.ts": graphSource(`
const graph = new StateGraph(Annotation.Root({ held: Annotation() }))
  .addNode("make", () => { log("make"); return { held: [NaN, -Infinity, -0, new Date(5), Float64Array.of(0.1), 2n ** 70n, undefined] }; })
  .addNode("wait", async () => { log("wait"); await gate("go"); return {}; })
  .addEdge(START, "make").addEdge("make", "wait").compile();
export default campaign({ name: "c", run: () => runGraph(graph, {}) });`),
  });
  const id = await killed(home, (records) => records.some(({ t, step }) => t === "step" && step === 1));
  home.write("go");
  await home.flowscope("resume", id);
  const held = [NaN, -Infinity, -0, new Date(5), Float64Array.of(0.1), 2n ** 70n, undefined];
  expect(await (await openRun(id, { workspace: home.dir })).result()).toStrictEqual({ held });
  expect(home.lines("log").filter((line) => line === "make")).toHaveLength(1);
});
