import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { testPython, describeWithPython } from "../python/interpreter.ts";
import { IN_SOAK, soakTest } from "../soak-only.ts";
import { ROOT, until } from "../workspace.ts";
import { inBothLanguages, trial as trialIn } from "./trial.ts";

const lastText = ({ result }: any) => result.messages.at(-1).content;

inBothLanguages("a conversation", (trial, language) => {
  const costly = language === "ts" ? test : soakTest;
  costly(
    "goes on through a kill, a changed graph, a rerun and a fork, and repeats no finished turn",
    async () => {
      const { space, run, file, records } = trial("chat", "hold three");
      const { id } = await run("--messages", "measure tin");
      const second = await space.flowscope("send", id, "--messages", "two", "--context", '{"tone":"!"}');
      expect(second).toMatchObject({ code: 0, stdout: "Heard measure tin, 3, two!\n" });

      const third = space.start(["send", id, "--input", '{"messages":"three"}']);
      await until(() => space.lines("calls").includes("three"));
      const early = await space.flowscope("send", id, "--messages", "too early");
      expect(early).toMatchObject({ code: 2, stderr: expect.stringMatching(/Turn 3 .* is still running/) });
      third.child.kill("SIGKILL");
      await third.ended;
      expect((await space.flowscope("send", id, "--messages", "no")).stderr).toContain("was interrupted");
      space.delete("hold three");
      space.write(file, fs.readFileSync(space.path(file), "utf8").replace("first name", "new name"));
      expect((await space.flowscope("resume", id)).stdout).toBe("Heard measure tin, 3, two, three!\n");
      expect(space.lines("calls")).toEqual(["measure tin", "3", "two", "three", "three"]);

      space.delete("calls");
      space.write("recalibrated");
      const rerun = await space.json("resume", id, "--rerun", "task.000001", "--on-change", "keep");
      expect(lastText(rerun)).toBe("Heard measure tin, 4, two, three!");
      expect(space.lines("calls")).toEqual(["4", "two", "three"]);

      space.delete("calls");
      const { step } = records(id, "step").at(-2);
      const fork = await space.json("fork", id, "--at", String(step), "--messages", "zwei");
      expect([lastText(fork), fork.changes]).toEqual(["Heard measure tin, 4, zwei!", undefined]);
      expect(lastText(await space.json("send", fork.id, "--messages", "drei"))).toBe(
        "Heard measure tin, 4, zwei, drei!",
      );
      const required = fs.readFileSync(space.path(file), "utf8").replace(/\.default\("\."\)| = "\."/, "");
      space.write(file, required);
      expect(lastText(await space.json("send", fork.id, "--messages", "vier"))).toMatch(/drei, vier!$/);
      expect(space.lines("calls")).toEqual(["zwei", "drei", "vier"]);
      expect(space.lines("measured")).toEqual(["tin", "tin"]);
    },
  );

  test("of a campaign's cycles is a thread, whose later cycles run anew when an earlier one does", async () => {
    const { space, run } = trial("threads", "stop");
    const { id } = await run();
    space.delete("stop");
    const { result } = await space.json("resume", id);
    expect(result).toEqual({
      one: ["abc", "a-bc", "abc"],
      ids: [true, false],
      two: ["x", "y"],
      plain: ["q"],
      sums: [1, 3, 7],
      busy: expect.stringContaining('The thread "sum" is still running'),
      nested: expect.stringContaining("whose code a resume may skip"),
    });
    expect(space.lines("calls").join("")).toBe("ax!bcpyq");
    if (language === "py" && !IN_SOAK) return;
    space.delete("calls");
    space.write("changed");
    const changed = await space.json("resume", id, "--on-change", "rerun");
    expect(changed.result).toEqual({ ...result, one: ["Abc", "A-bc", "Abc"] });
    expect(space.lines("calls").join("")).toBe("A!bc");
    const refused = await space.flowscope("send", id, "--input", "{}");
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("a campaign and not a graph") });
  });
});

soakTest("a run takes one turn at a time, and none after one that has not ended well", async () => {
  const { space, run, records } = trialIn("ts", "chat");
  const { id } = await run("--messages", "one");
  const send = (...words: string[]) => space.flowscope("send", id, ...words);
  expect((await send()).stderr).toContain("Give the turn's input");
  const both = await Promise.all([send("--messages", "ask"), send("--messages", "ask")]);
  expect(both.map(({ code }) => code).toSorted((a, b) => a! - b!)).toEqual([0, 2]);
  expect((await send("--messages", "no")).stderr).toContain("--answer JSON");
  expect((await space.flowscope("resume", id, "--answer", '"tin"')).stdout).toBe("Heard one, ask, tin.\n");
  expect((await send("--messages", "fail")).code).toBe(1);
  expect((await send("--messages", "no")).stderr).toMatch(/Turn 3 .* has failed/);
  const again = await space.flowscope("resume", id, "--on-change", "rerun", "--messages", "mended");
  expect(again.stdout).toBe("Heard one, ask, mended.\n");
  expect(records(id, "turn").map(({ number }) => number)).toEqual([2, 3, 3]);
  expect(space.lines("calls").filter((text) => text !== "ask")).toEqual(["one", "fail", "mended"]);
});

describeWithPython("Python's client", () => {
  test("sends a graph its next turn, and waits for the reply", async () => {
    const { space, run } = trialIn("py", "chat");
    await run("--messages", "one", "--context", '{"tone":"?"}');
    const script = `from flowscope import open_run
run = open_run("last")
run.send({"messages": "two"})
print(run.result()["messages"][-1].content)`;
    const env = { ...process.env, PYTHONPATH: path.join(ROOT, "python"), FLOWSCOPE_NODE: process.execPath };
    const { stdout } = await promisify(execFile)(testPython, ["-c", script], { cwd: space.dir, env });
    expect([stdout, space.lines("calls")]).toEqual(["Heard one, two?\n", ["one", "two"]]);
  });
});
