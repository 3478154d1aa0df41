import { expect, test } from "vitest";
import { graphSource, source } from "../../test/sources.ts";
import { until, workspace } from "../../test/workspace.ts";
import { resumable } from "./fixtures/resumable.ts";

test.each([
  ["Promise.all([fit(), busy()])", "SIGINT"],
  ["Promise.all([fit(), busy()])", "SIGKILL"],
  ["Promise.allSettled([fit(), busy()]).then((all) => all.map((one) => one.value))", "SIGINT"],
] as const)("a failure runs again if the run was stopped in %s by %s", async (body, signal) => {
  const home = workspace({
    "c.ts": source(`
const fit = task({ name: "fit" }, () => { if (!exists("mended")) throw new Error("a bug"); return 1; });
const busy = task({ name: "busy" }, async () => (await gate("mended", taskContext().signal), 2));
export default campaign({ name: "c", backends: { i: inline() }, run: () => ${body} });`),
  });
  const running = home.start(["run", "c.ts"]);
  const id = await running.id();
  await until(() => home.journal(id).some(({ t }) => t === (signal === "SIGKILL" ? "failing" : "end")));
  running.child.kill(signal);
  await running.ended;
  home.write("mended");
  expect((await home.json("resume", id)).result).toEqual([1, 2]);
});

test("one resume runs all of a burst that failed, and a full disk even where the campaign went on", async () => {
  const run = await resumable(
    source(`
const write = task({ name: "write" }, (file) => void fs.writeFileSync(exists("mended") ? here("out") : file, "x"));
const fit = task({ name: "fit" }, (x) => { log(x); if (!exists("mended")) throw new Error("a bug"); return x; });
const code = (error) => error.code ?? error.message;
export default campaign({ name: "c", backends: { i: inline() }, async run() {
  return [await fit(0).catch(code), await write("/dev/full").catch(code), await Promise.all([1, 2, 3].map((x) => fit(x)))];
} });`),
  );
  run.home.write("mended");
  expect(await run.resume()).toMatchObject({ result: ["a bug", null, [1, 2, 3]], ran: ["1", "2", "3"] });
});

test("what a person approves is what the run uses, after a failed call or a race in the node", async () => {
  const run = await resumable(
    graphSource(`
const propose = task({ name: "propose" }, () => {
  fs.appendFileSync(here("calls"), ".");
  const call = fs.readFileSync(here("calls")).length;
  if (call === 1) throw new Error("server busy");
  return "proposal " + call;
});
const slow = task({ name: "slow" }, async () => (await gate("raced"), "slow"));
const quick = task({ name: "quick" }, () => "quick");
export const graph = new StateGraph(Annotation.Root({ approved: Annotation }))
  .addNode("plan", async () => {
    const proposal = await propose();
    const racers = [slow(), quick()];
    const winner = await Promise.race(racers);
    fs.writeFileSync(here("raced"), "");
    await Promise.all(racers);
    return interrupt([proposal, winner]) ? { approved: [proposal, winner] } : {};
  }, { retryPolicy: { maxAttempts: 3, initialInterval: 1, jitter: false, logWarning: false } })
  .addEdge(START, "plan").compile();
export default campaign({ name: "c", backends: { i: inline() }, run: () => runGraph(graph, {}) });`),
  );
  expect(run.first.questions).toEqual([["proposal 2", "quick"]]);
  expect((await run.resume("--answer", "true")).result).toEqual({ approved: ["proposal 2", "quick"] });
  expect(run.home.lines("calls")).toEqual([".."]);
});

test("an answer is not used for another question that a change has put in the place of the one shown", async () => {
  const run = await resumable(
    graphSource(`
const propose = task({ name: "propose", version: 1 }, () => (exists("mended") ? "900 K" : "300 K"));
export const graph = new StateGraph(Annotation.Root({ approved: Annotation }))
  .addNode("plan", async () => {
    const proposal = await propose();
    return interrupt({ proposal, asked: Date.now() }) ? { approved: proposal } : {};
  })
  .addEdge(START, "plan").compile();
export default campaign({ name: "c", backends: { i: inline() }, run: () => runGraph(graph, {}) });`),
  );
  run.home.write("mended");
  run.edit("version: 1", "version: 2");
  expect(await run.resume("--answer", "true")).toMatchObject({
    status: "paused",
    questions: [{ proposal: "900 K" }],
    stderr: expect.stringContaining("your answer was not used"),
  });
  expect((await run.resume("--answer", "true")).result).toEqual({ approved: "900 K" });
});
