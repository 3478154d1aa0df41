// Runs that earlier versions left must resume with nothing repeated. Never make these fixtures again.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { relocate } from "../engine/backends/slurm/fixtures/released-run.ts";
import { ROOT, workspace } from "./workspace.ts";

function stored(name: string, format = 1) {
  const folder = path.join(ROOT, "test", "fixtures", `format-${format}`, name);
  const home = workspace({ "campaign.ts": fs.readFileSync(path.join(folder, "campaign.ts"), "utf8") });
  fs.cpSync(path.join(folder, "runs"), home.path(".flowscope", "runs"), { recursive: true });
  const [id] = fs.readdirSync(path.join(folder, "runs"));
  return { home, id };
}

/** The program has not changed, so a resume must find all its recorded work and name no change. */
async function resume({ home, id }: ReturnType<typeof stored>, env: Record<string, string> = {}) {
  const { stdout, stderr } = await home.start(["resume", id, "--json"], env).ended;
  expect(stdout, stderr).not.toBe("");
  const { status, error, result } = JSON.parse(stdout);
  expect({ status, error }).toEqual({ status: "done", error: null });
  expect(home.journal(id).filter(({ t }) => t === "unclaimed" || t === "change")).toEqual([]);
  return { result, executions: home.lines("executions.txt") };
}

// Killed in a block's task, resumed, and killed again in a task that had made two of its three actions.
test("a killed run's agents get their state back, and no action is applied twice", async () => {
  const { result, executions } = await resume(stored("agents"));
  expect(result).toEqual({
    early: [10, 10],
    surveys: [[10, 10, 20], [61]],
    reports: [
      [10, 10, 20, 4],
      [61, 13],
      [10, 10, 20, 4, 5, 8],
    ],
    copper: [10, 10, 20, 4, 5, 8, 9],
    nickel: [61, 13, 15, 101],
  });
  const cutShort = ["report 6", "Ni add 7"];
  const notBegun = [
    "Cu add 8",
    "Cu read",
    "report 8",
    "Cu add 9",
    "measure 5",
    "Ni add 50",
    "Cu read",
    "Ni read",
  ];
  expect(executions).toEqual([...cutShort, ...notBegun]);
});

test("a killed run's tasks are found by classes, unsorted keys, futures, versions and identical calls", async () => {
  const { result, executions } = await resume(stored("arguments"));
  expect(result).toEqual({
    heats: [300, 573, 573],
    formulas: ["Ni1Cu3", "Cu3Ni1", "Zn1Al2"],
    draws: [1, 2, 3],
    total: 306,
    last: 607,
  });
  expect(executions).toEqual(["sum 301 306", "heat Celsius 300"]);
});

// Killed in the second node of the cycle for Fe. Two blocks have a clock among their arguments.
test("a killed run's blocks and cycles are found, and its unfinished cycle goes on", async () => {
  const { result, executions } = await resume(stored("blocks"));
  expect(result).toEqual({
    studies: [
      ["NI 111", "NI 100"],
      ["CU 111", "CU 100"],
    ],
    clocked: ["AG 110", "AU 110"],
    replies: [
      ["hello", "HELLO"],
      ["again", "AGAIN"],
    ],
    screened: ["PT FCC 2 FINE", "FE BCC 2 FINE", "CO HCP 2 FINE"],
    notes: ["PT FCC 2", "PT FCC 2 COARSE", "FE BCC 2", "FE BCC 2 COARSE", "CO HCP 2", "CO HCP 2 COARSE"],
  });
  expect(executions).toEqual([
    "relax FE BCC 2 fine",
    "node build Co",
    "relax Co hcp 2",
    "note CO HCP 2",
    "relax CO HCP 2 coarse",
    "note CO HCP 2 COARSE",
    "relax CO HCP 2 fine",
  ]);
});

// Resumed with one more metal, which stopped; then with --on-change rerun; then with --rerun for one task.
test("a run of format 2 that has moved and discarded work gives the same result again", async () => {
  const { home, id } = stored("changed", 2);
  const expected = { status: "done", result: ["ALAG", "CUAG", "NIAG"] };
  expect(await home.json("show", id)).toMatchObject(expected);
  expect(await home.json("resume", id, "--on-change", "stop")).toMatchObject(expected);
  expect(home.lines("executions.txt")).toEqual([]);
});

test("a Slurm job that was queued before an upgrade carries out its order, and a resume takes the result", async () => {
  const run = stored("queued-job");
  const { home, id } = run;
  const runDir = home.runDir(id);
  relocate(runDir, home.dir);
  // The job starts with the words that were given to sbatch, which Slurm keeps.
  const [batch] = fs.readdirSync(path.join(runDir, "slurm", "batches"));
  const script = path.join(runDir, "slurm", "batches", batch, "job.sh");
  const words = [home.dir, process.execPath, path.join(ROOT, "dist", "slurm-job.js"), runDir, batch, "30000"];
  await promisify(execFile)("bash", [script, ...words], { env: { PATH: process.env.PATH } });
  expect(home.lines("executions.txt")).toEqual(["anneal"]);

  // A Slurm that has forgotten the job, and refuses another.
  for (const [name, code] of Object.entries({ squeue: 0, scancel: 0, sbatch: 1 })) {
    home.write(`bin/${name}`, `#!/bin/sh\nexit ${code}\n`);
    fs.chmodSync(home.path("bin", name), 0o755);
  }
  expect(await resume(run, { PATH: `${home.path("bin")}:${process.env.PATH}` })).toEqual({
    result: { formula: "NiCu", kelvin: 573, energy: 400 },
    executions: ["anneal"],
  });
  expect(home.journal(id).filter(({ t }) => t === "metric")).toMatchObject([
    { name: "temperature", value: 300 },
  ]);
});
