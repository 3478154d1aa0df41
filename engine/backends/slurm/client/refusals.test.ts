import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../../../test/workspace.ts";
import { stateInLog } from "./endings.ts";
import { nodeScript } from "./node-script.ts";
import { Refusal } from "./refusals.ts";

const failed = (why: string) => `sbatch: error: Batch job submission failed: ${why}`;
const overLimit = (name: string) =>
  `sbatch: error: ${name}\n${failed("Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)")}`;

test.for([
  "QOSMaxSubmitJobPerUserLimit",
  "QOSGrpSubmitJobsLimit",
  "AssocMaxSubmitJobLimit",
  "AssocGrpSubmitJobsLimit",
  "MaxSubmitJobsPerAccount",
])("%s is a reason to wait", (name) => {
  expect(new Refusal(overLimit(name)).limit).toBe(name);
});

test("a full queue is a reason to wait, in the words of old and new releases", () => {
  for (const words of ["Slurm temporarily unable to accept job", "Slurm job queue full"])
    expect(new Refusal(`sbatch: error: ${words}, sleeping and retrying`).limit).toBe("MaxJobCount");
});

test.for([
  [failed("Invalid account or account/partition combination specified"), "Set account to one"],
  [failed("Invalid qos specification"), "Set qos to one"],
  [overLimit("QOSMaxWallDurationPerJobLimit"), "Set timeMinutes"],
  [overLimit("AssocGrpCPUMinutesLimit"), "The account has used up"],
  [overLimit("QOSMaxGRESPerJob"), "The job is over a limit"],
  [overLimit("QOSMinGRES"), "The QOS has a least size"],
  [failed("Requested time limit is invalid (missing or exceeds some limit)"), "Set timeMinutes"],
  [failed("Invalid generic resource (gres) specification"), "Check gpus"],
  [failed("Invalid feature specification"), "Check --constraint"],
  [failed("Requested node configuration is not available"), "Check cpus"],
  [`A reservation starts on Monday.\n${failed("Invalid partition name specified")}`, "Check partition"],
])("%j is no reason to wait, and gets the advice %j", ([said, advice]) => {
  const { limit, message } = new Refusal(said);
  expect(limit).toBeUndefined();
  expect(message).toContain(`${said}\n${advice}`);
});

test.for([
  ["***", "CANCELLED"],
  ["DUE to SIGNAL Terminated ***", "CANCELLED"],
  ["DUE TO TIME LIMIT ***", "TIMEOUT"],
  ["DUE TO TASK FAILURE ***", undefined],
  ["DUE TO JOB REQUEUE ***", undefined],
])("a log that ends in %j means %s", ([ending, state]) => {
  expect(stateInLog(`error: *** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00 ${ending}`)).toBe(state);
});

test("setup has the function module, though dash has dropped it on the way", () => {
  const home = new Workspace({
    "init/bash": 'false; module() { [ "$2" = lammps ] && export LOADED=$2; }; export -f module',
  });
  onTestFinished(() => home.remove());
  const load = (name: string) => {
    home.write("job.sh", nodeScript({ mode: "jobs", setup: [`module load ${name}`] }));
    const login = '. init/bash; sh -c "bash job.sh . printenv LOADED"';
    const env = { PATH: process.env.PATH, MODULESHOME: home.dir };
    return spawnSync("bash", ["--norc", "-c", login], { cwd: home.dir, env, encoding: "utf8" });
  };
  expect(load("lammps")).toMatchObject({ status: 0, stdout: "lammps\n" });
  expect(load("vasp")).toMatchObject({ status: 1, stdout: "" });
});
