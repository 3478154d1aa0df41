// A driver that is not LangGraph's, and lives in another process, gets all of the debugger from the run.
import path from "node:path";
import { expect, test } from "vitest";
import { paused } from "../../test/paused-run.ts";
import { source } from "../../test/sources.ts";
import { until, workspace } from "../../test/workspace.ts";

const CAMPAIGN = source(`
import { runPipeline } from ${JSON.stringify(path.join(import.meta.dirname, "fixtures", "pipeline-driver.ts"))};
const double = task({ name: "double" }, (x: number) => { log("double " + x); return 2 * x; });
const prepare = task({ name: "prepare" }, (x: number) => { log("prepare " + x); return x; });
const increment = task({ name: "increment" }, async (x: number) => {
  log("increment " + x);
  if (exists("broken")) throw new Error("As planned.");
  while (exists("slow")) await sleep(5, undefined, { signal: taskContext().signal });
  return x + 1;
});
const finish = async (x: number) => increment(await prepare(x));
export default campaign({ name: "c", backends: { i: inline() }, run: () => runPipeline({ x: 1 }, { double, finish }) });`);

test("another library's graph is drawn, stepped, edited, questioned, held at a breakpoint and retried", async () => {
  const { home, run, record, send, go, edit } = await paused(CAMPAIGN);
  const pauseFor = (reason: string) =>
    until(() => record.refresh().run.pause?.reason === reason && record.run.pause);
  expect(record.refresh().run.pause).toMatchObject({ step: 0, nodes: ["double"], editable: true });
  expect(home.lines("log")).toEqual([]);
  expect(await go({ type: "step" })).toMatchObject({ step: 1, nodes: ["review"] });

  await expect(send({ type: "edit", state: { x: "many" } })).rejects.toThrow("x must be a number");
  await edit({ x: 10 });
  expect(await go({ type: "continue" })).toMatchObject({ reason: "question", value: ["Is 10 right?"] });

  const breakpoints = [{ node: "finish", condition: "approved && x === 10" }];
  await send({ type: "controls", controls: { breakpoints, pauseOnFailure: true } });
  await send({ type: "answer", answer: true });
  expect(await pauseFor("breakpoint")).toMatchObject({ step: 2, nodes: ["finish"] });

  home.write("broken");
  await send({ type: "controls", controls: { breakpoints: [] } });
  await send({ type: "continue" });
  expect(await pauseFor("failure")).toMatchObject({ step: 2, nodes: ["finish"] });
  home.delete("broken");
  await send({ type: "retry" });

  expect(await run.result()).toEqual({ x: 11, approved: true });
  expect(home.lines("log")).toEqual(["double 1", "prepare 10", "increment 10", "increment 10"]);
  expect(run.states().map(({ state }) => state.x)).toEqual([2, 10, 11]);
  const journal = home.journal(run.id);
  const recorded = (type: string) => journal.filter(({ t }) => t === type);
  expect(recorded("graph")).toMatchObject([{ drawing: { name: "pipeline", keys: ["x", "approved"] } }]);
  expect(recorded("edge").map(({ target }) => target)).toEqual(["review", "finish", "__end__"]);
  expect(recorded("edit")).toMatchObject([{ step: 1, value: { x: 10 } }]);
  const prepared = recorded("submit").find(({ name }) => name === "prepare");
  expect(prepared.place).toEqual({ cycle: 0, step: 2, node: "finish", path: "2:finish" });
});

test("it leaves at a question, is killed in a node, resumes without repeating finished work, and forks", async () => {
  const home = workspace({ "c.ts": CAMPAIGN, slow: "" });
  const { id, status } = await home.json("run", "c.ts");
  expect(status).toBe("paused");

  const { child, ended } = home.start(["resume", id, "--answer", "true"]);
  await until(() => home.lines("log").includes("increment 2"));
  child.kill("SIGKILL");
  await ended;
  home.delete("slow");
  expect((await home.json("resume", id)).result).toEqual({ x: 3, approved: true });
  expect(home.lines("log")).toEqual(["double 1", "prepare 2", "increment 2", "increment 2"]);
  const states = home.journal(id).filter(({ t }) => t === "state");
  expect(states.map(({ step }) => step)).toEqual([0, 1, 2]);

  expect((await home.json("fork", id, "--at", "2", "--state", "x=7")).result).toEqual({
    x: 8,
    approved: true,
  });
  expect(await home.flowscope("fork", id, "--at", "2", "--state", 'x="far"')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("x must be a number"),
  });
  expect(await home.json("runs")).toHaveLength(2);
});

test("a cancellation aborts it in a node", async () => {
  const { home, run, send, go } = await paused(CAMPAIGN);
  home.write("slow");
  await go({ type: "continue" });
  await send({ type: "answer", answer: false });
  await until(() => home.lines("log").includes("increment 2"));
  await run.cancel();
  expect(run.status()).toBe("cancelled");
  const last = home.journal(run.id).findLast(({ t }) => t === "node");
  expect(last).toMatchObject({ place: { node: "finish" }, state: "cancelled" });
});
