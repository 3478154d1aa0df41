import fs from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../../test/workspace.ts";
import { describeOnSlurm, queueOf, tool } from "./fixtures/cluster.ts";
import { squares } from "./fixtures/squares.ts";

/** A site with no accounting, whose squeue forgets a job as soon as it has ended. */
const FORGETFUL = `real "$@" | grep -E '[|](PENDING|RUNNING|COMPLETING)[|]' || true`;

describeOnSlurm("what Slurm does to jobs", () => {
  test("the time limit is a walltime in a job, even a forgotten one, and a lost worker in a pilot", async (context) => {
    const plans = [{}, { standIns: { squeue: FORGETFUL } }, { options: { mode: "pilot" } }];
    const endings = await Promise.all(
      plans.map(async (plan) => {
        const lab = squares(context, { hold: true, ...plan });
        const run = lab.run();
        const id = await run.id();
        await lab.running(1);
        const [job] = await queueOf(id);
        // A limit is whole minutes, but an end can be brought forward.
        await tool("scontrol", "update", `JobId=${job.id}`, "EndTime=now+2");
        expect((await run.outcome()).error.message).toContain("reached its time limit. Raise timeMinutes");
        return lab.code(id);
      }),
    );
    expect(endings).toEqual(["walltime", "walltime", "lost_worker"]);
  });

  test("a banner and a cluster's name in sbatch's answer: one submission, followed on that cluster", async (context) => {
    const onOtherCluster = '[ "$1" = --clusters=east ] || exit 1; shift; echo "CLUSTER: east"; real "$@"';
    const standIns = {
      sbatch: 'printf "Welcome. Maintenance starts in\\n3\\ndays.\\n%s;east\\n" "$(real "$@")"',
      squeue: onOtherCluster,
      scancel: onOtherCluster,
    };
    const lab = squares(context, { options: { directives: ["--hold"] }, standIns });
    const run = lab.run();
    const id = await run.id();
    await lab.placed(id, { reason: "JobHeldUser" });
    const [job] = await queueOf(id);
    expect(lab.records(id, "placed").map((record) => record.job)).toEqual([job.id, job.id]);
    await run.stop("SIGINT");
    expect(await queueOf(id)).toEqual([]);
    expect(lab.calls("sbatch")).toHaveLength(1);
  });

  test("an sbatch that times out after Slurm took the job is not repeated", async (context) => {
    const sbatch = 'real "$@" >/dev/null; echo "Socket timed out on send/recv operation" >&2; exit 1';
    const lab = squares(context, { standIns: { sbatch } });
    expect((await lab.run().outcome()).result).toEqual([0]);
    expect(lab.calls("sbatch")).toHaveLength(1);
  });

  test("an sbatch that only ever times out is tried three times", async (context) => {
    const sbatch = 'echo "Socket timed out on send/recv operation" >&2; exit 1';
    const lab = squares(context, { standIns: { sbatch } });
    expect((await lab.run().outcome()).error.message).toMatch(/did not take the job.*Socket timed out/);
    expect(lab.calls("sbatch")).toHaveLength(3);
  });

  test("a job that has left squeue with no result is lost", async (context) => {
    const options = { fileLagSeconds: 0, setup: ["exit 0"] };
    const lab = squares(context, { options, standIns: { squeue: FORGETFUL } });
    const { id, error } = await lab.run().outcome();
    expect(error.message).toContain("has left the queue, and no result of it can be seen");
    expect(lab.code(id)).toBe("lost_worker");
  });

  test("a result that shows only after its job has left squeue still counts", async (context) => {
    const lab = squares(context, { hold: true, options: { fileLagSeconds: 600 }, standIns: { squeue: "" } });
    const run = lab.run();
    await lab.running(1);
    await until(() => lab.calls("squeue").length >= 2);
    lab.home.write("go");
    expect((await run.outcome()).result).toEqual([0]);
  });

  test("an outage of squeue is not an ending", async (context) => {
    const squeue = 'echo "Unable to contact slurm controller (connect failure)" >&2; exit 1';
    const options = { fileLagSeconds: 0, directives: ["--hold"] };
    const lab = squares(context, { options, standIns: { squeue } });
    const run = lab.run();
    const { job } = await lab.placed(await run.id(), { reason: "Slurm does not answer" });
    await until(() => lab.calls("squeue").length >= 2);
    await tool("scontrol", "release", job);
    expect((await run.outcome()).result).toEqual([0]);
    expect(run.output.stderr.match(/Slurm does not answer.*Unable to contact/g)).toHaveLength(1);
  });

  test("running, preempted, pending, running: one result, one submission, and the requeue shown", async (context) => {
    const squeue = `
        rows=$(real "$@")
        mine="[|]flowscope-$(ls .flowscope/runs)-"
        if [ ! -e preempted ] && grep -E "[|]PENDING[|]1[|].*$mine" <<<"$rows" >/dev/null; then
          touch preempted; rows=$(sed 's/|PENDING|1|/|PREEMPTED|0|/' <<<"$rows")
        fi
        echo "$rows"`;
    const lab = squares(context, { hold: true, options: { fileLagSeconds: 600 }, standIns: { squeue } });
    const run = lab.run();
    const id = await run.id();
    await lab.running(1);
    const { job } = await lab.placed(id, { reason: null });
    await tool("scontrol", "requeue", job);
    await until(() => fs.existsSync(lab.home.path("preempted")));
    await lab.placed(id, { requeues: 1, reason: "BeginTime" });
    expect((await lab.home.json("show", id)).components[0].state).toBe("pending");
    lab.home.write("go");
    await tool("scontrol", "update", `JobId=${job}`, "StartTime=now");
    expect((await run.outcome()).result).toEqual([0]);
    expect((await lab.home.json("show", id)).components).toMatchObject([{ state: "done", attempts: 1 }]);
    expect(lab.records(id, "placed").at(-1)).toMatchObject({ job, requeues: 1, reason: null });
    expect(lab.calls("sbatch")).toHaveLength(1);
  });

  test.for([
    ["cancelled by someone else", "", "was cancelled from outside the run"],
    ["preempted for good", "s/|CANCELLED|/|PREEMPTED|/", "was preempted, and not requeued"],
  ])("a job that is %s is lost, and not its task's failure", async ([, edit, message], context) => {
    const standIns = { squeue: `real "$@" | sed '${edit}'` };
    const lab = squares(context, { hold: true, options: { fileLagSeconds: 0 }, standIns });
    const run = lab.run();
    const id = await run.id();
    await lab.running(1);
    await tool("scancel", (await lab.placed(id)).job);
    expect((await run.outcome()).error.message).toContain(message);
    expect(lab.code(id)).toBe("lost_worker");
  });

  test.for([
    ["jobs", 1, { nodePath: "no-such-node" }, "no-such-node: not found"],
    ["jobs", 1, { setup: ["export BREAK_IMPORT=1"] }, "libfftw.so is not on this node"],
    ["jobs", 1, { partition: "nowhere" }, "invalid partition specified: nowhere"],
    ["pilot", 3, { setup: ["no-such-module load x", "true"] }, "stopped at: no-such-module load x"],
    ["pilot", 1, { partition: "nowhere" }, "invalid partition specified: nowhere"],
  ] as const)(
    "%s that cannot start fail after %i tries: %j",
    async ([mode, tries, options, said], context) => {
      const lab = squares(context, { count: 2, options: { mode, ...options } });
      const { id, error } = await lab.run().outcome();
      expect(error.message).toContain(said);
      const ends = lab.records(id, "end").map(({ value }) => JSON.stringify(value));
      expect(ends).toEqual(Array(2).fill(expect.stringContaining('["code","submission"]')));
      expect(lab.calls("sbatch")).toHaveLength(tries);
    },
  );

  test("a pilot gives back its nodes when its campaign is killed", async (context) => {
    const lab = squares(context, { hold: true, options: { mode: "pilot" } });
    const run = lab.run();
    const id = await run.id();
    await lab.running(1);
    expect(await queueOf(id)).toHaveLength(1);
    await run.stop("SIGKILL");
    await until(async () => (await queueOf(id)).length === 0);
  });
});
