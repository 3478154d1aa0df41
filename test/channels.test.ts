import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openRun } from "../dist/api.js";
import { paused } from "./paused-run.ts";
import { graphSource } from "./sources.ts";
import { workspace } from "./workspace.ts";

/** The text is put together at run time, since a run's folder keeps the source. */
const UNTRACKED = `
import { tool } from "@langchain/core/tools";
import { ReducedValue, StateSchema, UntrackedValue } from "@langchain/langgraph";
const connect = () => ({ token: ["keep", "out"].join("+"), query: () => 42 });
const State = new StateSchema({ held: new UntrackedValue(z.any()), note: z.string().optional(),
  outs: new ReducedValue(z.array(z.any()).default(() => []), { reducer: (a, b) => a.concat(b) }) });
const use = ({ held }) => ({ outs: [held?.query() ?? "lost"] });
const ask = (state) => (interrupt("Go on?"), use(state));`;

function filesWith(dir: string, text: string) {
  return fs
    .readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter(
      (entry) =>
        entry.isFile() && fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8").includes(text),
    )
    .map(({ name }) => name);
}

test("an untracked value outlives edits, questions and a failed step, and is stored nowhere", async () => {
  const { home, run, record, send, go, edit } = await paused(
    graphSource(`${UNTRACKED}
const open = tool(() => new Command({ update: { held: connect(), note: "open" } }), { name: "open", schema: z.object({}) });
const asking = new StateGraph(State).addNode("ask", ask).addEdge(START, "ask").compile();
const own = new StateGraph(State).addNode("open", () => ({ held: connect() })).addNode("ask", ask)
  .addEdge(START, "open").addConditionalEdges("open", (state) => new Send("ask", state)).compile();
const blind = new StateGraph(Annotation.Root({ note: Annotation() })).addNode("pass", () => ({})).addEdge(START, "pass").compile();
const graph = new StateGraph(State)
  .addNode("open", asNode("open", () => open.invoke({})))
  .addNode("sent", asNode("sent", ask))
  .addNode("early", () => ({})).addNode("beside", ask).addNode("late", use)
  .addNode("blind", blind)
  .addNode("called", async ({ held }) => ({ outs: [...(await asking.invoke({ held })).outs, ...(await own.invoke({})).outs] }))
  .addNode("fragile", (state) => { if (!exists("mended")) throw new Error("no licence"); return use(state); })
  .addEdge(START, "open").addConditionalEdges("open", (state) => [new Send("sent", state)])
  .addEdge("sent", "early").addEdge("sent", "beside").addConditionalEdges("early", (state) => new Send("late", state))
  .addEdge("late", "blind").addEdge("blind", "called").addEdge("called", "fragile").compile();
export default campaign({ name: "c", async run() {
  const output = await runGraph(graph, {});
  log(output.held.query());
  return output;
} });`),
  );
  await send({ type: "controls", controls: { pauseOnFailure: true } });
  await go({ type: "step" });
  await expect(edit({ held: 1 })).rejects.toThrow("held is untracked");
  await edit({ note: "edited" });
  expect(await go({ type: "continue" })).toMatchObject({ reason: "question" });
  for (const reason of ["question", "question", "question", "failure"])
    expect(await go({ type: "answer", answer: true })).toMatchObject({ reason });
  home.write("mended");
  await send({ type: "retry" });
  expect(await run.result()).toEqual({ note: "edited", outs: [42, 42, 42, 42, 42, 42] });
  expect(home.lines("log")).toEqual(["42"]);
  expect(Object.keys(run.states()[0].state)).toEqual(["note"]);
  expect(filesWith(record.dir, "keep+out")).toEqual([]);
});

test("a resume takes an untracked value from its input again, and says when one is lost", async () => {
  const home = workspace({
    "c.ts": graphSource(`${UNTRACKED}
const build = (open) => new StateGraph(State).addNode("open", open).addNode("ask", ask).addEdge(START, "open").addEdge("open", "ask").compile();
export default campaign({ name: "c", run: async () => [
  (await runGraph(build(() => ({})), { held: connect() })).outs,
  (await runGraph(build(() => ({ held: connect() })), {})).outs,
] });`),
  });
  const { id } = await home.json("run", "c.ts");
  expect((await home.flowscope("resume", id, "--answer", "true")).stderr).not.toContain("Untracked");
  const { stdout, stderr } = await home.flowscope("resume", id, "--answer", "true", "--json");
  expect(stderr).toContain("goes on without held");
  expect(JSON.parse(stdout).result).toEqual([[42], ["lost"]]);
  expect(filesWith(home.runDir(id), "keep+out")).toEqual([]);
});

test("a delta channel shows its value at every step, through snapshots, a resume, an edit and a fork", async () => {
  const home = workspace({
    "c.ts": graphSource(`
import { DeltaValue, StateSchema } from "@langchain/langgraph";
const trail = new DeltaValue(z.array(z.number()).default(() => []), { reducer: (all, writes) => all.concat(...writes), snapshotFrequency: 3 });
const graph = new StateGraph(new StateSchema({ n: z.number(), trail }))
  .addNode("grow", ({ n, trail }) => ({ n: n + 1, trail: [trail.reduce((a, b) => a + b, 0)] }))
  .addEdge(START, "grow")
  .addConditionalEdges("grow", ({ n }) => { if (n === 4 && !exists("mended")) throw new Error("bug"); return n < 5 ? "grow" : END; }).compile();
export default campaign({ name: "c", run: async () => (await runGraph(graph, { n: 0, trail: [1] })).trail });`),
  });
  const trails = async (id: string) =>
    (await openRun(id, { workspace: home.dir })).states().map(({ state }) => state.trail.join(" "));
  const { id } = await home.json("run", "c.ts");
  home.write("mended");
  expect((await home.json("resume", id)).result).toEqual([1, 1, 2, 4, 8, 16]);
  expect(await trails(id)).toEqual(["1 1", "1 1 2", "1 1 2 4", "1 1 2 4 8", "1 1 2 4 8 16"]);
  const child = await home.json("fork", id, "--at", "3", "--state", "trail=[5]");
  expect(child.result).toEqual([5, 5, 10]);
  expect((await trails(child.id)).slice(2)).toEqual(["1 1 2 4", "5 5", "5 5 10"]);
  expect((await home.json("fork", child.id, "--at", "4")).result).toEqual([5, 5, 10]);
});
