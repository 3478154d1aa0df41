// One table of scenarios, for agents in both languages.
import { describe, expect, test } from "vitest";
import { until, workspace, type Workspace } from "../workspace.ts";
import { describeWithPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";

const TYPESCRIPT = `
  import { loop, metric, taskContext } from "flowscope";
  export const double = task({ name: "double" }, (x) => 2 * x);
  export class Sink extends Agent {
    state = [];
    add(item) { this.state.push(item); }
    items() { return this.state; }
  }
  export class Relay extends Agent {
    state = { pending: [], ticks: 0 };
    constructor(sink) { super(); this.sink = sink; }
    onShutdown() { fs.appendFileSync("down", "yes\\n"); }
    put(item) { this.state.pending.push(item); }
    pending() { return this.state.pending.length; }
    ticks() { return this.state.ticks; }
    @loop({ intervalMs: 0 })
    async forward() {
      if (fs.existsSync("asleep")) return;
      const item = this.state.pending.shift();
      if (item === "throw") throw new Error("no such item");
      if (item === "die") process.exit(1);
      if (item === "hang") {
        fs.writeFileSync("hanging", "yes");
        await sleep(1e6, null, { signal: taskContext().signal });
      }
      if (item === undefined) return;
      await this.sink.add(await double(item));
      metric("item", item);
    }
    @loop({ intervalMs: 5 })
    count() {
      if (fs.existsSync("counting")) this.state.ticks++;
    }
  }`;

const PYTHON = python`
  import asyncio, os
  from flowscope import Agent, loop, metric, task
  @task(name="double")
  def double(x): return 2 * x
  class Sink(Agent):
      def __init__(self): self.state = []
      def add(self, item): self.state.append(item)
      def items(self): return self.state
  class Relay(Agent):
      def __init__(self, sink): self.sink, self.state = sink, {"pending": [], "ticks": 0}
      def on_shutdown(self):
          with open("down", "a") as lines: print("yes", file=lines)
      def put(self, item): self.state["pending"].append(item)
      def ticks(self): return self.state["ticks"]
      @loop(interval=0)
      async def forward(self):
          if not self.state["pending"]: return
          item = self.state["pending"].pop(0)
          if item == "throw": raise ValueError("no such item")
          if item == "die": os._exit(1)
          if item == "hang":
              with open("hanging", "w") as flag: flag.write("yes")
              await asyncio.sleep(1000)
          await self.sink.add(await double(item))
          metric("item", item)
      @loop(interval=0.005)
      def count(self):
          if os.path.exists("counting"): self.state["ticks"] += 1`;

const QUESTION = `
  import { Annotation, interrupt, StateGraph } from "@langchain/langgraph";
  import { runGraph } from "flowscope/langgraph";
  const question = () => new StateGraph(Annotation.Root({ answer: Annotation() }))
    .addNode("ask", () => ({ answer: interrupt("Go on?") })).addEdge("__start__", "ask").compile();`;

const LAUNCH = `
  const read = task({ name: "read", backend: "here" }, (name) => Number(fs.readFileSync(name, "utf8")));
  const sink = await launch(Sink, { backend: "here" });
  const relay = await launch(Relay, { args: [sink] });
  const filled = async (count) => { while ((await sink.items()).length < count) await sleep(5); return sink.items(); };
  const ticked = async (count) => { while ((await relay.ticks()) < count); };`;

const ticksOf = (space: Workspace, id: string) =>
  space.journal(id).filter((one) => one.t === "ready" && one.tick);

function scenarios(agents: string) {
  const relayLab = (run: string) =>
    lab({
      top: agents,
      run: LAUNCH + run,
      backends: "{ compute: processes({ workers: 1 }), here: inline() }",
      files: { "sim.py": PYTHON, one: "1" },
    });

  test("goes on from its recorded state after a kill, and its work is neither reused nor a change", async () => {
    const { space, start } = relayLab(`
      await relay.put(1);
      await filled(1);
      await raised("go");
      await relay.put(await read("one"));
      return [await filled(2), await Promise.resolve().then(() => relay.forward()).then(() => "ran", () => "refused")];`);
    const first = start();
    const id = await first.id();
    await until(() => ticksOf(space, id).length > 0);
    first.child.kill("SIGKILL");
    await first.ended;
    space.write("go");
    expect(await space.json("resume", id, "--on-change", "stop")).toMatchObject({
      result: [[2, 2], "refused"],
    });
    const journal = space.journal(id);
    expect(journal.filter(({ t }) => t === "change" || t === "unclaimed")).toEqual([]);
    expect(journal.filter(({ name }) => name === "double").map(({ uid }) => uid)).toEqual([
      "task.000001",
      "task.000003",
    ]);
    expect(journal.filter(({ t }) => t === "metric").map(({ step }) => step)).toEqual([0, 1]);
    // The many ticks that changed nothing left nothing.
    expect(ticksOf(space, id)).toHaveLength(2);
  });

  test("takes turns with actions, and fails the run when it throws", async () => {
    const { space, outcome } = relayLab(`await ticked(3); await relay.put("throw"); await raised("never");`);
    space.write("counting");
    const { status, error } = await outcome();
    expect(status).toBe("failed");
    expect(error.message).toMatch(/loop forward of the agent Relay .* failed: no such item/);
    expect(space.lines("down")).toEqual(["yes"]);
  });

  test("restarts an agent whose worker it ends, but not for ever", async () => {
    const { space, start } = relayLab(`await relay.put("die"); await raised("never");`);
    const run = start();
    expect((await run.ended).stderr).toMatch(/loop forward of the agent Relay .* failed/);
    expect(space.journal(await run.id()).filter(({ t }) => t === "retry")).toHaveLength(2);
  });

  test("is cut short by a cancellation and undone, and the agent still shuts down", async () => {
    const { space, start } = relayLab(`await relay.put("hang"); await filled(1);`);
    const run = start();
    await until(() => space.lines("hanging").length > 0);
    run.child.kill("SIGINT");
    await run.ended;
    const id = await run.id();
    expect(space.journal(id).at(-1)).toMatchObject({ status: "cancelled" });
    expect([ticksOf(space, id), space.lines("down")]).toEqual([[], ["yes"]]);
  });
}

describe("a loop in TypeScript", () => scenarios(TYPESCRIPT));

describeWithPython("a loop in Python", () =>
  scenarios(`const [Sink, Relay] = [pythonAgent("./sim.py:Sink"), pythonAgent("./sim.py:Relay")];`),
);

describe("the engine", () => {
  const counter = (run: string, file = "campaign.js") =>
    workspace({
      "tsconfig.json": `{ "compilerOptions": { "experimentalDecorators": true, "target": "esnext" } }`,
      [file]: `
        import fs from "node:fs";
        import { setTimeout as sleep } from "node:timers/promises";
        import { Agent, campaign, inline, launch, loop, task, threads } from "flowscope";
        const raised = async (flag) => { while (!fs.existsSync(flag)) await sleep(10); };
        class Counter extends Agent {
          static step = 1;
          state = 0;
          count() { return this.state; }
          @loop({ intervalMs: 0 })
          tick() { this.state += Counter.step; fs.writeFileSync("ticked", "yes"); }
        }
        const nothing = task({ name: "nothing" }, () => {});
        export default campaign({
          name: "counter",
          backends: { here: inline(), compute: threads({ workers: 1 }) },
          async run() { ${run} },
        });`,
    });

  const relayLab = (run: string, top = "") =>
    lab({ top: TYPESCRIPT + top, run: LAUNCH + run, backends: "{ here: inline() }", files: { one: "1" } });

  test("undoes a tick with its calls when either agent is rolled back, also in a fork", async () => {
    const { space, start } = relayLab(`
      await sink.add(await read("zero"));
      await relay.put(await read("one"));
      await filled(2);
      await task({ name: "last", backend: "here" }, () => {})();
      return sink.items();`);
    space.write("zero", "0");
    const first = start();
    const id = await first.id();
    await first.ended;
    expect(await space.json("fork", id, "--at", "task.000004")).toMatchObject({ result: [0, 2] });
    const uidOf = (name: string) => space.journal(id).findLast((one) => one.name === name && !one.tick).uid;
    space.write("one", "5");
    const put = uidOf("put");
    expect(await space.json("resume", id, "--rerun", "task.000002", "--rerun", put)).toMatchObject({
      result: [0, 10],
    });
    expect(await space.json("resume", id, "--rerun", uidOf("add"))).toMatchObject({ result: [0, 10] });
  });

  test("leaves at a question while loops tick, and they go on after the answer", async () => {
    const { space, start } = relayLab(
      `await ticked(3);
      await runGraph(question(), {});
      await ticked((await relay.ticks()) + 3);
      return "ticked";`,
      QUESTION,
    );
    space.write("counting");
    const first = start();
    await first.ended;
    const id = await first.id();
    expect(space.journal(id).at(-1)).toMatchObject({ status: "paused" });
    expect(await space.json("resume", id, "--answer", "1", "--on-change", "stop")).toMatchObject({
      result: "ticked",
    });
    const counts = ticksOf(space, id).map(({ agentState }) => agentState.ticks);
    expect(counts).toEqual(counts.map((_, index) => index + 1));
  });

  test("reads an agent again once new work has changed one whose loop feeds it", async () => {
    const { space, start } = relayLab(`
      await relay.put(1);
      if (fs.existsSync("more")) await relay.put(2);
      while ((await relay.pending()) > 0);
      return sink.items();`);
    const first = start();
    await first.ended;
    space.write("more");
    expect(await space.json("resume", await first.id())).toMatchObject({ result: [2, 4] });
  });

  test("takes back what a loop has passed on from a state that is discarded later in the same start", async () => {
    const { space, start } = relayLab(`
      if (!fs.existsSync("other")) await relay.put(1);
      if (!fs.existsSync("other")) return "early";
      await filled(fs.existsSync("last") ? 0 : 1);
      await relay.put(2);
      while ((await relay.pending()) > 0);
      return sink.items();`);
    space.write("asleep");
    const first = start();
    await first.ended;
    const id = await first.id();
    space.delete("asleep");
    space.write("other");
    expect(await space.json("resume", id, "--on-change", "rerun")).toMatchObject({
      error: { name: "ReplayStopped" },
    });
    space.write("last");
    expect(await space.json("resume", id, "--on-change", "rerun")).toMatchObject({ result: [4] });
  });

  test("holds loops while the run is paused", async () => {
    const space = counter(`
      const counter = await launch(Counter, { backend: "compute" });
      await raised("ticked");
      void nothing();
      while (!fs.readFileSync(dir() + "/journal.jsonl", "utf8").includes('"t":"pause"')) await sleep(5);
      const counts = new Set();
      for (let i = 0; i < 100; i++) counts.add(await counter.count());
      fs.writeFileSync("counts", String(counts.size));
      function dir() { return ".flowscope/runs/" + fs.readdirSync(".flowscope/runs")[0]; }`);
    const run = space.start(["run", "campaign.js", "--paused"]);
    expect(await until(() => space.lines("counts")[0])).toBe("1");
    expect(space.journal(await run.id()).find(({ kind }) => kind === "service").name).toBe("Counter");
  });

  test("holds loops until a replay has caught up, and revives an agent that a finished task launched", async () => {
    const space = counter(
      `await task({ name: "launcher" }, async () => void (await (await launch(Counter)).count()))();
      await launch(Counter, { name: "second" }).then((second) => second.count());
      fs.rmSync("ticked", { force: true });
      for (let i = 0; i < 50; i++) await nothing().then(() => sleep(2));
      const early = fs.existsSync("ticked");
      await nothing();
      fs.writeFileSync("early", String(early));
      await raised("never");`,
      "campaign.ts",
    );
    const first = space.start(["run", "campaign.ts"]);
    const id = await first.id();
    await until(() => space.lines("early")[0]);
    first.child.kill("SIGKILL");
    await first.ended;
    space.delete("early");
    space.start(["resume", id]);
    expect(await until(() => space.lines("early")[0])).toBe("false");
    await until(() =>
      ticksOf(space, id).some(({ uid, tick }) => uid === "service.000001" && tick === "tick 2.1"),
    );
  });
});
