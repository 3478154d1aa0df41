// What can befall a campaign that has a process of its own.
import { expect, test } from "vitest";
import { describeWithPython } from "../python/interpreter.ts";
import { until } from "../workspace.ts";
import { trial } from "./trial.ts";

describeWithPython("a campaign in Python", () => {
  test.each([
    ["segfault", "SIGSEGV"],
    ["exit", "exited"],
  ])("whose process dies by %s fails, and a resume runs only what had not ended", async (how, said) => {
    const { space, run } = trial("py", "mishaps");
    space.write("dies", how);
    const { id, status, error } = await run("--graph", "dies");
    expect(status).toBe("failed");
    expect(error.message).toMatch(new RegExp(`^The campaign's Python process .*${said}`));
    // Its threads are gone for good, so their tasks' retries could only fail.
    expect(space.journal(id).filter(({ t, uid }) => t === "retry" && uid.startsWith("task."))).toEqual([]);
    space.delete("dies");
    space.delete("log");
    const { result } = await space.json("resume", id);
    expect(result).toEqual(["first", 1, "running", "queued", "inner", "2", "3", "last"]);
    expect(space.lines("log").toSorted()).toEqual(["add2", "add3", "inner", "queued", "running"]);
  });

  test("that is stuck in a loop can be cancelled, and then resumed", async () => {
    const { space, start, records } = trial("py", "mishaps", "spins");
    const running = start("--graph", "spins");
    const id = await running.id();
    await until(() => space.lines("log").includes("listening"));
    running.child.kill("SIGINT");
    await running.ended;
    expect(records(id, "finish")).toMatchObject([{ status: "cancelled" }]);
    space.delete("spins");
    expect((await space.json("resume", id)).result).toBe("free");
    expect(space.lines("log").filter((line) => line === "first")).toHaveLength(1);
  });

  test("fails of work that only a forgotten asyncio task awaited, even after it has returned", async () => {
    const { space, run } = trial("py", "mishaps");
    const { id, error } = await run("--graph", "forgets");
    expect(error?.message).toBe("It is broken.");
    space.write("mended");
    expect((await space.json("resume", id)).result).toBe("too soon");
  });

  test("fails of such an asyncio task's own exception, even if it returns before that has begun", async () => {
    const { error } = await trial("py", "mishaps").run("--graph", "forgets_own");
    expect(error?.message).toBe("It is broken.");
  });

  test("cancels a task by asyncio's wait_for and timeout", async () => {
    const { space, run } = trial("py", "mishaps");
    const { id, result } = await run("--graph", "impatient");
    expect(result).toEqual(["wait_for", "cancelled", "within_timeout", "cancelled"]);
    expect((await space.json("resume", id)).result).toEqual(result);
    expect(space.lines("log").filter((line) => line !== "late")).toEqual(["wait_for", "within_timeout"]);
  });

  test("times a task out on threads and inline, whether or not it stops, and has the slot again", async () => {
    const { result } = await trial("py", "mishaps").run("--graph", "overruns");
    expect(result).toEqual(Array(2).fill(["timeout", "timeout", "timeout", "free"]));
  });

  test("has each decision once after resumes, also those in nodes that ran again", async () => {
    const { space, run, open } = trial("py", "decisions", "break-plain", "break-awaiting");
    const { id } = await run();
    for (const flag of ["break-plain", "break-awaiting"]) {
      space.delete(flag);
      await space.json("resume", id);
    }
    const record = await open(id);
    expect(await record.result()).toEqual({ total: 3 });
    const decisions = record.decisions().map(({ name, attempts }) => `${name} ${attempts.length}`);
    expect(decisions.toSorted()).toEqual(["awaiting 2", "plain 2", "top 2"]);
  });
});
