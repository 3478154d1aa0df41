import fs from "node:fs";
import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { freezeElsewhere } from "../../../test/frozen-owner.ts";
import { CLI, until } from "../../../test/workspace.ts";
import { sendCommand } from "../../store/runs/mailbox.ts";
import { describeOnSlurm, queueOf, tool } from "./fixtures/cluster.ts";
import { squares } from "./fixtures/squares.ts";

const HELD = { directives: ["--hold"] };

describeOnSlurm("a run whose process ends while it has jobs", () => {
  test("a resume finds jobs that are queued, running and finished, and submits none twice", async (context) => {
    const lab = squares(context, { count: 3, hold: true, options: HELD });
    const first = lab.run();
    const id = await first.id();
    const array = (await lab.placed(id, { reason: "JobHeldUser" })).job.split("_")[0];
    await tool("scontrol", "release", `${array}_0,${array}_1`);
    await until(() => lab.records(id, "metric").length === 2);
    await first.stop("SIGKILL");
    lab.home.write("go-0");
    await until(async () => (await queueOf(id)).length === 2);

    const second = lab.resume();
    await until(() => lab.records(id, "end").length === 1);
    lab.home.write("go");
    await tool("scontrol", "release", `${array}_2`);
    expect(await second.outcome()).toMatchObject({ status: "done", result: [0, 1, 4] });
    expect(lab.ran()).toEqual(["0", "1", "2"]);
    expect(lab.calls("sbatch")).toHaveLength(1);
    const record = await openRun(id, { workspace: lab.home.dir });
    expect(record.components().map(({ history }) => history.length)).toEqual([1, 1, 1]);
    expect(lab.records(id, "metric")).toHaveLength(3);
    expect(fs.readdirSync(`${lab.home.runDir(id)}/slurm/attempts`)).toEqual([]);
  });

  test("an owner that was replaced, even one that is then cancelled, leaves the jobs alone", async (context) => {
    const lab = squares(context, { count: 2, options: HELD });
    const first = lab.run();
    const id = await first.id();
    const array = (await lab.placed(id, { reason: "JobHeldUser" })).job.split("_")[0];
    await freezeElsewhere(first.child, lab.home.runDir(id));
    const second = lab.resume();
    await second.id();
    first.child.kill("SIGINT");
    expect((await first.stop("SIGCONT")).stderr).toContain("was taken over");
    await tool("scontrol", "release", array);
    expect((await second.outcome()).result).toEqual([0, 1]);
    expect([lab.calls("sbatch").length, lab.calls("scancel").length]).toEqual([1, 0]);
  });

  test("a crash between sbatch and its answer submits nothing twice", async (context) => {
    const sbatch = 'real "$@" >"$here/answer.draft"; mv "$here/answer.draft" "$here/answer"; sleep 600';
    const lab = squares(context, { count: 2, options: HELD, standIns: { sbatch } });
    const first = lab.run();
    const array = await until(() => lab.home.lines("bin/answer")[0]);
    await first.stop("SIGKILL");
    lab.mend();

    const second = lab.resume();
    await lab.placed(await second.id(), { job: `${array}_1`, reason: "JobHeldUser" });
    await tool("scontrol", "release", array);
    expect((await second.outcome()).result).toEqual([0, 1]);
    expect(lab.calls("sbatch")).toHaveLength(1);
  });

  test("a submission that never arrived is made again, and runs nothing if it does arrive", async (context) => {
    const sbatch = 'printf "%s\\n" "$@" >"$here/draft"; mv "$here/draft" "$here/asked"; sleep 600';
    const lab = squares(context, { hold: true, standIns: { sbatch } });
    const first = lab.run();
    await until(() => lab.home.lines("bin/asked").length);
    await first.stop("SIGKILL");
    lab.mend();

    const second = lab.resume();
    await lab.running(1);
    await tool("sbatch", "--wait", ...lab.home.lines("bin/asked"));
    lab.home.write("go");
    expect((await second.outcome()).result).toEqual([0]);
    expect(lab.ran()).toEqual(["0"]);
  });

  test("SIGTERM leaves the jobs and says so; cancel ends them, though not from a copy", async (context) => {
    const lab = squares(context, { count: 2, hold: true });
    const first = lab.run();
    const id = await first.id();
    await lab.running(2);
    const { stderr } = await first.stop("SIGTERM");
    expect(stderr).toContain(`2 jobs are left with Slurm. A resume takes them over`);
    expect((await first.outcome()).status).toBe("interrupted");

    fs.cpSync(lab.home.runDir(id), lab.home.runDir("copy"), { recursive: true });
    expect((await lab.home.flowscope("delete", "copy")).code).toBe(0);
    expect((await queueOf(id)).map(({ state }) => state)).toEqual(["RUNNING", "RUNNING"]);

    expect((await lab.home.flowscope("cancel", id)).stderr).toMatch(/the 2 jobs.*is cancelled/s);
    expect(await queueOf(id)).toEqual([]);
    lab.home.write("go");
    expect((await lab.resume().outcome()).result).toEqual([0, 1]);
  });

  test("deleting a killed run cancels its jobs", async (context) => {
    const lab = squares(context, { options: HELD });
    const first = lab.run();
    const id = await first.id();
    await lab.placed(id);
    await first.stop("SIGKILL");
    expect(await queueOf(id)).toHaveLength(1);
    expect((await lab.home.flowscope("delete", id)).code).toBe(0);
    expect(await queueOf(id)).toEqual([]);
  });

  test("jobs that a finished resume never asked for are cancelled", async (context) => {
    const lab = squares(context, { count: 2, options: HELD });
    const first = lab.run();
    const id = await first.id();
    await lab.placed(id);
    await first.stop("SIGKILL");
    expect((await lab.resume("--local").outcome()).result).toEqual([0, 1]);
    expect(await queueOf(id)).toEqual([]);
  });

  test("a job is not taken over by a task whose inputs have changed", async (context) => {
    const sbatch = 'real "$@" >/dev/null; sleep 600';
    const lab = squares(context, { hold: true, standIns: { sbatch } });
    const source = fs
      .readFileSync(lab.home.path("campaign.mjs"), "utf8")
      .replace("campaign,", "block, campaign,");
    const feed = (n: number) =>
      source.replace("square(n, hold)", `square(block("pick", () => ${n})(), hold)`);
    lab.home.write("campaign.mjs", feed(2));
    const first = lab.run();
    await lab.running(1);
    await first.stop("SIGKILL");
    lab.mend();

    lab.home.write("campaign.mjs", feed(3));
    const second = lab.resume();
    const id = await second.id();
    await lab.running(2);
    lab.home.write("go-2");
    await until(async () => (await queueOf(id)).length === 1);
    lab.home.write("go-3");
    expect((await second.outcome()).result).toEqual([9]);
  });

  test("500 tasks are one array, and cancelling the run empties the queue with one call", async (context) => {
    const lab = squares(context, { count: 500, hold: true, options: HELD });
    const run = lab.run();
    const id = await run.id();
    await tool("scontrol", "release", (await lab.placed(id)).job);
    await lab.running(1);
    expect(await queueOf(id)).toHaveLength(500);
    await lab.home.flowscope("cancel", id);
    expect(await queueOf(id)).toEqual([]);
    expect((await run.outcome()).status).toBe("cancelled");
    expect([lab.calls("sbatch").length, lab.calls("scancel").length]).toEqual([1, 1]);
    expect(lab.calls("squeue").length).toBeLessThan(20);
  });

  test("a campaign in a batch job uses that job, is steered from outside, and resumes after SIGTERM", async (context) => {
    const lab = squares(context, { count: 3, hold: true, options: { mode: "pilot" } });
    lab.home.write("job.sh", '#!/bin/sh\nexec "$@"\n');
    const words = [lab.home.path("job.sh"), process.execPath, CLI, ...lab.words];
    const job = await tool("sbatch", "--parsable", "--nodes=2", `--chdir=${lab.home.dir}`, ...words);
    await lab.running(2);
    const record = await openRun("last", { workspace: lab.home.dir });
    await lab.placed(record.id, { job, node: "n1" });
    await lab.placed(record.id, { job, node: "n2" });
    expect(record.status()).toBe("running");

    await sendCommand(lab.home.runDir(record.id), { type: "pause" });
    lab.home.write("go-0");
    await until(() => record.components()[0].state === "done");
    await tool("scancel", job);
    await until(() => record.status() === "interrupted");
    expect(record.components().map(({ state }) => state)).toEqual(["done", "cancelled", "cancelled"]);
    expect(lab.ran()).toEqual(["0", "1"]);

    lab.home.write("go");
    expect((await lab.resume().outcome()).result).toEqual([0, 1, 4]);
    expect(lab.ran()).toEqual(["0", "1", "1", "2"]);
  });
});
