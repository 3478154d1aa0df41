import { expect, test } from "vitest";
import { until } from "../workspace.ts";
import { inBothLanguages, type Language, type Trial } from "./trial.ts";
import { IN_SOAK } from "../soak-only.ts";

const RESULT = { radius: 4, points: 2, energies: [20, 30, 40, 50], verdict: "unasked" };
const EACH_ONCE = [2, 3, 4, 5].map((x) => `simulate ${x}`);

function scenarios(trial: Trial, language: Language) {
  test("is drawn, and has its steps, nodes, edges and tasks on the record", async () => {
    const { run, records, open } = trial("search");
    const { id, result } = await run();
    expect(result).toEqual(RESULT);
    const [{ drawing }] = records(id, "graph");
    expect(drawing.keys).toEqual(["radius", "points", "energies", "verdict"]);
    expect(drawing.edges).toContainEqual({ source: "plan", target: "run", conditional: true });
    const ran = records(id, "node").filter(({ state }) => state === "done");
    expect(
      ran
        .map(({ place }) => `${place.step} ${place.node} ${place.path}`)
        .toSorted()
        .slice(0, 5),
    ).toEqual([
      "0 plan 1:plan",
      "1 run 2:run:0",
      "1 run 2:run:1",
      "2 review 3:review",
      "2 review:ask 3:review/1:ask",
    ]);
    const edges = new Set(
      records(id, "edge").map(({ source, target }) => `${source} ${target}`.replace(":ask", "")),
    );
    expect([...edges].toSorted()).toEqual([
      "__start__ plan",
      "plan run",
      "review __end__",
      "review plan",
      "run review",
    ]);
    expect(records(id, "step")[1].routes).toMatchObject([
      { node: "plan", by: "router", sends: true, step: 0 },
    ]);
    expect(records(id, "step")[3].routes).toMatchObject([{ node: "review", read: ["radius"] }]);
    const tasks = (await open(id)).components().filter(({ kind }) => kind === "task");
    expect(tasks.map(({ step, node }) => `${step} ${node}`)).toEqual(["1 run", "1 run", "4 run", "4 run"]);
  });

  test("is stepped, and stops at a breakpoint whose condition is in its own language", async () => {
    const { start, send, pause } = trial("search");
    const running = start("--paused");
    const id = await running.id();
    expect(await pause(id, 1)).toMatchObject({ reason: "start", step: 0, nodes: ["plan"], editable: true });
    await send(id, { type: "step" });
    expect(await pause(id, 2)).toMatchObject({ reason: "step", step: 1, nodes: ["run"] });
    const [own, other] = ["energies.length > 1 && radius === 4", "len(energies) > 1 and radius == 4"][
      language === "py" ? "toReversed" : "slice"
    ]();
    const set = (condition: string) =>
      send(id, { type: "controls", controls: { breakpoints: [{ node: "run", condition }] } });
    await expect(set(other)).rejects.toThrow("is no expression");
    await set(own);
    await send(id, { type: "continue" });
    expect(await pause(id, 3)).toMatchObject({ reason: "breakpoint", step: 4, detail: `run, where ${own}` });
    await send(id, { type: "continue" });
    expect(JSON.parse((await running.ended).stdout)).toEqual(RESULT);
  });

  test("does not stop for a condition on a key that has no value yet, but does for a typo", async () => {
    const { start, send, pause } = trial("search");
    const running = start("--paused");
    const id = await running.id();
    await pause(id, 1);
    const [reads, isUnset] =
      language === "py"
        ? ["verdict[0] == 'x'", "verdict is None"]
        : ["verdict[0] === 'x'", "verdict === undefined"];
    const goOn = async (...conditions: string[]) => {
      const breakpoints = conditions.map((condition) => ({ node: "run", condition }));
      await send(id, { type: "controls", controls: { breakpoints } });
      await send(id, { type: "continue" });
    };
    await goOn("verdict < 0.5", reads, "state['verdict'][0]", isUnset);
    expect(await pause(id, 2)).toMatchObject({ step: 1, detail: `run, where ${isUnset}` });
    await goOn("verdcit < verdict");
    expect((await pause(id, 3)).detail).toMatch(/condition failed: .*verdcit/);
  });

  test("takes an edit into its Sends, says what one came too late for, and refuses one that it cannot make", async () => {
    const { start, send, pause, records } = trial("search");
    const running = start("--paused");
    const id = await running.id();
    await pause(id, 1);
    await send(id, { type: "step" });
    await pause(id, 2);
    await expect(send(id, { type: "edit", state: { radios: 1 } })).rejects.toThrow('no key "radios"');
    await expect(send(id, { type: "edit", state: { points: 0 } })).rejects.toThrow("makes no Sends");
    await send(id, { type: "edit", state: { points: 1 } });
    await pause(id, 3);
    await send(id, { type: "controls", controls: { breakpoints: [{ node: "plan" }] } });
    await send(id, { type: "continue" });
    await pause(id, 4);
    await send(id, { type: "edit", state: { radius: 50 } });
    await pause(id, 5);
    await send(id, { type: "continue" });
    expect(JSON.parse((await running.ended).stdout)).toMatchObject({ radius: 100, energies: [20, 1000] });
    expect(records(id, "step").flatMap(({ notes = [] }) => notes)).toEqual([
      "The router after plan was asked again with the edited points, and made its Sends anew: 1 in place of 2.",
      expect.stringContaining("The router after review has already read radius, and its choice stands"),
    ]);
  });

  test("is forked with an edit, and shares the work before it", async () => {
    const { space, run } = trial("search");
    const { id } = await run();
    const fork = await space.json("fork", id, "--at", "3", "--state", "radius=5");
    expect(fork.result).toMatchObject({ radius: 10, energies: [20, 30, 100, 110] });
    expect(space.lines("log").slice(4).toSorted()).toEqual(["simulate 10", "simulate 11"]);
  });

  test("leaves at a question of a subgraph, and goes on with each answer", async () => {
    const { space, run } = trial("search", "ask");
    const { id, status, questions } = await run();
    expect([status, questions]).toEqual(["paused", ["Go on?"]]);
    expect((await space.json("resume", id, "--answer", "null")).status).toBe("paused");
    expect((await space.json("resume", id, "--answer", "false")).result).toEqual({
      ...RESULT,
      verdict: false,
    });
    expect(space.lines("log").toSorted()).toEqual(EACH_ONCE);
  });

  test("goes on after a kill in mid-step with nothing that finished repeated", async () => {
    const { space, start, records } = trial("search", "hold-5");
    const running = start();
    const id = await running.id();
    await until(
      () =>
        records(id, "end").filter(({ uid }) => uid.startsWith("task")).length === 3 &&
        space.lines("log").length === 4,
    );
    running.child.kill("SIGKILL");
    await running.ended;
    space.delete("hold-5");
    expect((await space.json("resume", id)).result).toEqual(RESULT);
    expect(space.lines("log").toSorted()).toEqual([...EACH_ONCE, "simulate 5"]);
  });

  test("lets a failed node's siblings finish their simulations, for the resume to use", async () => {
    const { space, start, records } = trial("search", "break-2", "hold-3");
    const running = start();
    const id = await running.id();
    await until(() => records(id, "node").some(({ state }) => state === "cancelled"));
    space.delete("hold-3");
    expect((await running.ended).stderr).toContain("Diverged at 2.");
    space.delete("break-2");
    expect((await space.json("resume", id)).result).toEqual(RESULT);
    expect(space.lines("log").toSorted()).toEqual(["simulate 2", ...EACH_ONCE]);
  });

  test("asks a router that failed again, on a resume and on a retry of the step", async () => {
    const { space, run, start, send, pause } = trial("search", "break-router");
    const failed = await run();
    expect(failed.error.message).toBe("No route.");
    const running = start("--paused");
    const id = await running.id();
    await send(id, { type: "controls", controls: { pauseOnFailure: true } });
    await pause(id, 1);
    await send(id, { type: "continue" });
    expect(await pause(id, 2)).toMatchObject({ reason: "failure", nodes: ["plan"] });
    space.delete("break-router");
    await send(id, { type: "retry" });
    expect(JSON.parse((await running.ended).stdout)).toEqual(RESULT);
    expect((await space.json("resume", failed.id)).result).toEqual(RESULT);
  });

  test("runs a tool that a model selects, and a handoff, as one task each", async () => {
    const { run, open } = trial("tools");
    const { id, result } = await run();
    expect(result).toEqual({
      chat: ["human Go.", "ai ", "tool 2.5", "ai It is 2.5."],
      handed: ["copper: Find {é}.", "copper: Find {é}."],
    });
    expect((await open(id)).components()).toMatchObject([
      { name: "run_simulation", backend: "compute", node: "tools", state: "done" },
      { name: "transfer_to_researcher", node: "supervisor:tools", state: "done" },
      { name: "transfer_to_researcher", node: "supervisor:tools", state: "done" },
    ]);
  });

  test("is cancelled with its simulations", async () => {
    const { space, start, open } = trial("search", "hold-2", "hold-3");
    const running = start();
    await until(() => space.lines("log").length === 2);
    running.child.kill("SIGINT");
    expect((await running.ended).stderr).toContain("is cancelled");
    const states = (await open(await running.id())).components().map(({ state }) => state);
    expect(new Set(states)).toEqual(new Set(["cancelled"]));
  });
}

// TypeScript has these in test/resume.test.ts, stepping.test.ts and their like too.
inBothLanguages("a graph", scenarios, { typescript: IN_SOAK });
