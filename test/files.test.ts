import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { carriedFiles } from "../engine/exchange/export/carried-files.ts";
import { RunRecord } from "../engine/store/runs/run-record.ts";
import { allOutputs } from "../engine/views/files/all-outputs.ts";
import { Workspace } from "./workspace.ts";

const space = new Workspace({
  "secret.txt": "not the task's",
  "campaign.ts": `
    import { execFileSync } from "node:child_process";
    import fs from "node:fs";
    import { campaign, file, inline, task, taskContext } from "flowscope";
    import { z } from "zod";
    const relax = task({ name: "relax" }, (metal: string) => {
      const { dir } = taskContext();
      fs.mkdirSync(dir + "/out");
      fs.writeFileSync(dir + "/out/OUTCAR", metal);
      console.log("relaxing", metal);
      if (metal !== "Fe") return file(dir + "/out/OUTCAR");
      fs.symlinkSync(process.cwd() + "/secret.txt", dir + "/link");
      fs.symlinkSync(process.cwd(), dir + "/linked");
      fs.symlinkSync(".", dir + "/out/circle");
      fs.symlinkSync("out/OUTCAR", dir + "/latest");
      execFileSync("mkfifo", [dir + "/pipe"]);
      fs.writeFileSync(dir + "/.env", "KEY=1");
      fs.writeFileSync(dir + "/WAVECAR", Buffer.alloc(5_000_001));
      throw new Error("diverged");
    });
    export default campaign({
      name: "metals",
      settings: z.object({ second: z.string().default("Fe") }),
      backends: { here: inline({ workDir: "scratch" }) },
      run: async ({ settings: { second } }) => [await relax("Cu"), await relax(second)],
    });`,
});
let id: string;
beforeAll(async () => ({ id } = await space.json("run", "campaign.ts")));
afterAll(() => space.remove());

const copies = (folder: string) =>
  Object.fromEntries(
    fs
      .readdirSync(space.path(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name))
      .map((file) => [path.relative(space.path(folder), file), fs.readFileSync(file, "utf8").slice(0, 12)]),
  );

test("a failed task's folder is copied out from a scratch disk, less what leads outside it", async () => {
  const { stderr } = await space.flowscope("files", id, "task.000002", "--output", "failed");
  expect(copies("failed")).toEqual({
    "attempt-1.stdout": "relaxing Fe\n",
    "attempt-1/.env": "KEY=1",
    "attempt-1/WAVECAR": "\0".repeat(12),
    "attempt-1/latest": "Fe",
    "attempt-1/out/OUTCAR": "Fe",
  });
  expect(stderr.match(/\w+(?= is left out)/g)).toEqual(["link", "linked", "circle", "pipe"]);

  const again = await space.flowscope("files", id, "task.000002", "--output", "failed");
  expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("exists, so nothing was copied")]);
});

test("a fork has its parent's folders for the work that they share, and for no other", async () => {
  const fork = await space.json("fork", id, "--at", "task.000002", "--second", "Ni");
  const listed: any[] = await space.json("files", fork.id);
  expect(listed.map(({ name, path: file }) => [name, fs.readFileSync(file, "utf8").trim()])).toEqual([
    ["result/OUTCAR", "Cu"],
    ["result/OUTCAR-2", "Ni"],
    ["task.000001/result/OUTCAR", "Cu"],
    ["task.000001/attempt-1.stdout", "relaxing Cu"],
    ["task.000001/attempt-1/out/OUTCAR", "Cu"],
    ["task.000002/result/OUTCAR", "Ni"],
    ["task.000002/attempt-1.stdout", "relaxing Ni"],
    ["task.000002/attempt-1/out/OUTCAR", "Ni"],
  ]);
  fs.rmSync(space.path("scratch", fork.id), { recursive: true });
  const { files } = await allOutputs(new RunRecord(space.runDir(fork.id)));
  expect(await files.stat("tasks/task.000002.1")).toBeUndefined();
});

test("no path and no link leads out of a task's folder", async () => {
  const { files } = await allOutputs(new RunRecord(space.runDir(id)));
  fs.mkdirSync(path.join(space.runDir(id), "tasks"), { recursive: true });
  fs.symlinkSync(space.dir, path.join(space.runDir(id), "tasks", "task.000009.1"));
  const inFolder = [
    "link",
    "linked/secret.txt",
    "pipe",
    "../../../secret.txt",
    "../task.000001.1/out/OUTCAR",
  ];
  const others = [
    "tasks/task.000009.1/secret.txt",
    "files/../journal.jsonl",
    "journal.jsonl",
    space.path("secret.txt"),
  ];
  for (const name of [...inFolder.map((file) => `tasks/task.000002.1/${file}`), ...others])
    await expect(files.open(name), name).rejects.toThrow("has no file");
  expect(await files.names("tasks/task.000002.1/linked")).toEqual([]);
  expect((await files.open("tasks/task.000002.1/latest")).size).toBe(2);
});

test("an export carries small files, and only names the large and the hidden", async () => {
  const carried = await carriedFiles(space.runDir(id));
  expect(
    carried.map(({ path: file, size, bytes }) => [file.replace(/\w{64}/, ""), size, bytes.length]),
  ).toEqual([
    ["files//OUTCAR", 2, 2],
    ["tasks/task.000002.1/.env", 5, 0],
    ["tasks/task.000002.1/WAVECAR", 5_000_001, 0],
    ["tasks/task.000002.1/latest", 2, 2],
    ["tasks/task.000002.1/out/OUTCAR", 2, 2],
    ["tasks/task.000001.1/out/OUTCAR", 2, 2],
  ]);
});
