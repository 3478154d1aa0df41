import { expect, test } from "vitest";
import { testPython } from "../python/interpreter.ts";
import { soakTest } from "../soak-only.ts";
import { until, workspace } from "../workspace.ts";
import { inBothLanguages } from "./trial.ts";

inBothLanguages("a graph's store", (trial, language) => {
  test("lasts through an answer, a turn, a kill and a fork, as if nothing had come between", async () => {
    const { space, run, records } = trial("memory", "held");
    const { id } = await run("--say", "mine count ask");
    // As in LangGraph, the node runs again from its start to take its answer.
    expect((await space.json("resume", id, "--answer", "true")).result.seen).toEqual({ count: 2, mine: 7 });

    const earlier = records(id, "store").length;
    const second = space.start(["send", id, "--say", "count hang"]);
    await until(() => records(id, "store").length > earlier);
    second.child.kill("SIGKILL");
    await second.ended;
    space.delete("held");
    expect((await space.json("resume", id)).result.seen).toEqual({ count: 3, mine: 7 });

    const fork = await space.json("fork", id, "--at", "2", "--say", "count count count");
    expect([fork.result.seen, fork.changes]).toEqual([{ count: 5, mine: 7 }, undefined]);
    const { store } = await space.json("show", id);
    expect(store).toHaveLength(2);
    expect(store).toContainEqual(
      expect.objectContaining({ namespace: ["lab"], key: "count", value: { n: 3 }, step: 2, node: "act" }),
    );
  });

  test("loses the writes of all the nodes that a kill cut off, before any of them reads it", async () => {
    const { space, start, records } = trial("tally", "held");
    const first = start();
    const id = await first.id();
    await until(() => records(id, "store").length === 4);
    first.child.kill("SIGKILL");
    await first.ended;
    space.delete("held");
    expect((await space.json("resume", id)).result.seen).toEqual([["kept"], ["kept"]]);
  });

  const inTypeScriptOrSoak = language === "ts" ? test : soakTest;
  inTypeScriptOrSoak(
    "that a campaign owns is filled again where its cycles stand, and a changed one runs later cycles anew",
    async () => {
      const { space } = trial("memory", "broken");
      space.write("reading", "3");
      const file =
        language === "ts" ? ["memory-campaign.ts"] : ["memory_campaign.py", "--python", testPython];
      const { id, error } = await space.json("run", ...file);
      expect(error.message).toBe("broken");
      space.delete("broken");
      const expected = { between: 11, seen: { count: 23, reading: 3 }, last: 24, score: true };
      expect(await space.json("resume", id)).toEqual({ id, status: "done", error: null, result: expected });

      space.write("reading", "4");
      const { result, changes } = await space.json("resume", id, "--rerun", "task.000001");
      expect([result, changes]).toEqual([{ ...expected, seen: { count: 23, reading: 4 } }, undefined]);
      expect((await space.flowscope("show", id)).stdout).toMatch(
        /lab +count +\d+ +\{'?n'?: 24\}\nlab +reading .*4\}/,
      );
    },
  );

  soakTest("loses the writes of a failed step that is tried again, and keeps a delete", async () => {
    const { space, start, send, pause } = trial("memory", "broken");
    const running = start("--say", "count count fail", "--paused", "--json");
    const id = await running.id();
    await send(id, { type: "controls", controls: { pauseOnFailure: true } });
    await pause(id, 1);
    await send(id, { type: "continue" });
    await pause(id, 2);
    space.delete("broken");
    await send(id, { type: "retry" });
    expect(JSON.parse((await running.ended).stdout).result.seen).toEqual({ count: 2 });
    await space.json("send", id, "--say", "forget");
    expect((await space.json("send", id, "--say", "count")).result.seen).toEqual({ count: 1 });
  });

  soakTest("that keeps its own items is neither replaced nor written twice, and a fork says so", async () => {
    const { space, run, records } = trial("memory");
    const { id } = await run("--graph", "own", "--say", "count");
    await space.json("send", id, "--say", "mine");
    expect([space.lines("disk"), records(id, "store")]).toEqual([["count", "mine"], []]);
    const { stderr } = await space.flowscope("fork", id, "--at", "3");
    expect(stderr).toContain("The graph's store is a DiskStore, which keeps its own items.");
  });
});

test("a put that was made from one which is undone is named", async () => {
  const home = workspace({
    broken: "",
    "g.ts": `import fs from "node:fs";
import { Annotation, StateGraph } from "@langchain/langgraph";
const count = async (store) => store.put(["lab"], "count", { n: ((await store.get(["lab"], "count"))?.value.n ?? 0) + 1 });
const until = async (test) => { while (!(await test())) await new Promise((resolve) => setTimeout(resolve, 5)); };
const journal = () => fs.readFileSync(fs.readdirSync(".flowscope/runs").map((id) => ".flowscope/runs/" + id + "/journal.jsonl")[0], "utf8");
export const graph = new StateGraph(Annotation.Root({ second: Annotation() }))
  .addNode("first", async (_, { store }) => {
    await count(store);
    await until(() => journal().includes("second has ended"));
    if (fs.existsSync("broken")) throw new Error("broken");
  })
  .addNode("later", async (_, { store }) => {
    await until(() => store.get(["lab"], "count"));
    await count(store);
    return { second: "second has ended" };
  })
  .addEdge("__start__", "first").addEdge("__start__", "later").compile();`,
  });
  expect((await home.json("run", "g.ts")).error.message).toBe("broken");
  home.delete("broken");
  const { stderr } = await home.flowscope("resume", "last");
  expect(stderr).toContain('lab/count was put by a node that now runs again, and then by "later"');
});
