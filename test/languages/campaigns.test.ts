import { createHash } from "node:crypto";
import fs from "node:fs";
import { expect, test } from "vitest";
import { inBothLanguages, type Trial } from "./trial.ts";
import { IN_SOAK } from "../soak-only.ts";

function scenarios(trial: Trial) {
  test("has blocks, commands, agents, metrics and closures, on named backends", async () => {
    const { space, run, open } = trial("work");
    const { id, result } = await run("--unit", "meV");
    expect(result).toEqual(["5! meV", "5!\n"]);
    const record = await open(id);
    const rows = record
      .components()
      .map(({ name, backend, parent, state }) => `${name} ${backend} ${parent} ${state}`);
    expect(rows.toSorted()).toEqual([
      "Tally near null done",

      "label here null done",
      "shout far null done",
      ...Array(3).fill("square far block.000001 done"),
      "sweep null null done",
      "total near block.000001 done",
    ]);
    expect(record.metrics()).toEqual([{ name: "sum", step: 0, value: 5 }]);
    expect(space.lines(`.flowscope/runs/${id}/output/task.000003.1.stdout`)).toEqual(["squaring 2"]);
  });

  test("keeps a folder under its documented hash, through a fork that outlives its parent", async () => {
    // In the order of their bytes, which is not that of JavaScript's strings.
    const names = ["a.draft", "a/", "a/b", "link", "ｚ", "𝛼"];
    const { space, run, records } = trial("folders");
    for (const name of ["a.draft", "a/b", "ｚ", "𝛼"]) space.write(`deck/${name}`, "é");
    fs.symlinkSync("a/b", space.path("deck/link"));
    const sha = (text: string) => createHash("sha256").update(text).digest("hex");
    const hash = sha(
      `folder\0${names.map((name) => `${name}\0${name === "a/" ? "" : sha("é")}\0`).join("")}`,
    );
    const { id, result } = await run();
    const data = { size: 10, hash, folder: true };
    expect(result).toMatchObject({ deck: data, again: data, keys: ["again", "9.txt", "10.txt"], text: "é" });
    const fork = await space.json("fork", id, "--at", "task.000002");
    expect((await space.flowscope("delete", id)).code).toBe(0);
    expect([fork.result, (await space.json("resume", fork.id)).result]).toEqual([result, result]);
    expect(records(fork.id, "start")).toHaveLength(2);
    expect(space.lines(`.flowscope/runs/${fork.id}/files/${hash}/again/a.draft`)).toEqual(["é"]);
  });

  test("has its settings as flags, and refuses a wrong one before there is a run", async () => {
    const { space, start } = trial("work");
    expect((await start("--help").ended).stdout).toMatch(/--points .*How many.*3[^]*--unit .*eV.*meV/);
    expect((await start("--points", "1.5").ended).stderr).toMatch(
      /: The setting points \(--points\) cannot be 1\.5: /m,
    );
    expect((await start("--unit", "J").ended).stderr).toContain("needs one of eV, meV");
    expect(await space.json("runs")).toEqual([]);
  });

  test("fails at the user's line, and a resume runs only what failed, with the defaults that it had", async () => {
    const { space, file, run, records } = trial("work", "break-1");
    const { id, error } = await run();
    expect(error.message).toContain("No square of 1.");
    expect(error.code).toBe("dependency");
    expect(error.cause.cause?.source.file ?? error.cause.source?.file).toBe(space.path(file));
    space.delete("break-1");
    const { stdout, stderr } = await space.flowscope("resume", id);
    expect(JSON.parse(stdout)).toEqual(["5! eV", "5!\n"]);
    expect(stderr).toContain("The setting seed stays");
    expect(new Set(records(id, "begin").map(({ settings }) => JSON.stringify(settings))).size).toBe(1);
    expect(space.lines("log").toSorted()).toEqual([0, 1, 1, 1, 2].map((x) => `square ${x}`));
  });

  test("runs detached, once for each value of a sweep", async () => {
    const { start, open } = trial("work");
    const ids = (await start("--detach", "--each", "points=2,4").ended).stdout.trim().split("\n");
    const results = await Promise.all(
      ids.map(async (id) => ((await (await open(id)).result()) as string[])[0]),
    );
    expect(results).toEqual(["1! eV", "14! eV"]);
  });

  test("that races its work takes the same path in every replay", async () => {
    const { space, run } = trial("race");
    const { id, result } = await run();
    const executions = space.lines("log").length;
    expect(result.trim().split(" ")).toHaveLength(30);
    for (let replay = 0; replay < 3; replay++) expect((await space.json("resume", id)).result).toBe(result);
    expect(space.lines("log")).toHaveLength(executions);
    const fork = await space.json("fork", id, "--at", "task.000020");
    expect(fork.result.slice(0, 20)).toBe(result.slice(0, 20));
    expect(fork.unclaimed ?? []).toEqual([]);
  });
}

// TypeScript has these in test/resume.test.ts, stepping.test.ts and their like too.
inBothLanguages("a campaign", scenarios, { typescript: IN_SOAK });
