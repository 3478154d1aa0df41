import { launch, slurm, threads } from "flowscope";
import { beforeAll, expect, test } from "vitest";
import { until, Workspace } from "../../../test/workspace.ts";
import { failureOf, loadTasks, testFlow } from "../../flow/fixtures/test-flow.ts";
import { describeOnSlurm, queueOf, standIns, tool } from "./fixtures/cluster.ts";
import { parseDuration } from "./pilot/time-left.ts";

const tasks = loadTasks(import.meta.url, "../fixtures/gpu-tasks.mjs");
const plain = tasks.seen.with({ resources: { gpus: 0 } });

test("squeue's durations", () => {
  const minutes = ["0:30", "2:00:00", "1-00:01:00 ", "UNLIMITED"].map((text) => parseDuration(text) / 60_000);
  expect(minutes).toEqual([0.5, 120, 1441, Infinity]);
});

describeOnSlurm("a pilot", () => {
  const bin = new Workspace();
  beforeAll(() => {
    // Leaves 20 minutes to a job that has a file here.
    const squeue = `[ -e "$here/aged-\${1#--jobs=}" ] || { real "$@"; exit; }; real "$@" | sed 's/[^|]*$/20:00/'`;
    process.env.PATH = standIns(bin.dir, { squeue }).env.PATH;
    return () => bin.remove();
  });

  test("gives back an idle allocation, though not under an agent's work, and the agent goes on in the next", async (context) => {
    const backends = { cluster: slurm({ mode: "pilot", idleMinutes: 0 }), home: threads({ workers: 1 }) };
    const on = await testFlow(backends, context.onTestFinished);
    const [started, release] = [on.flag(), on.flag()];
    await on.run(async () => {
      const model: any = await launch(tasks.Model);
      const [called, working] = [model.where(), model.startInBackground(started.file, release.file)];
      const first = await called;
      await started.raised();
      expect((await plain()).job).toBe(first.job);
      release.raise();
      await working;
      await until(async () => (await queueOf(on.flow.id)).length === 0);
      const second = await model.where();
      expect(second).toMatchObject({ calls: 2, shutdowns: 1 });
      expect(second.job).not.toBe(first.job);
    });
    await on.flow.shutdown();
    expect(on.journal().filter(({ t }) => t === "retry")).toEqual([]);
    expect(on.record.components().filter(({ state }) => state !== "done")).toEqual([]);
  });

  test("starts a task that needs more than the time left in a new allocation, while the old one's finish", async (context) => {
    const cluster = slurm({ mode: "pilot", cpus: 2, directives: ["--hold"] });
    const on = await testFlow({ cluster }, context.onTestFinished);
    const [started, release] = [on.flag(), on.flag()];
    const needing = (timeMinutes: number) => plain.with({ resources: { gpus: 0, timeMinutes } })();
    const nextJob = async () =>
      (await until(async () => (await queueOf(on.flow.id)).find(({ state }) => state === "PENDING"))).id;
    await on.run(async () => {
      const running = plain(started.file, release.file);
      const old = await nextJob();
      await tool("scontrol", "update", `JobId=${old}`, "TimeLimit=60");
      bin.write(`aged-${old}`);
      await tool("scontrol", "release", old);
      await started.raised();
      expect((await failureOf(needing(61))).message).toContain("its pilot's job has a limit of 60");
      expect((await needing(10)).job).toBe(old);
      const long = needing(30);
      const fresh = await nextJob();
      await tool("scontrol", "release", fresh);
      expect((await long).job).toBe(fresh);
      release.raise();
      expect((await running).job).toBe(old);
      await until(async () => (await queueOf(on.flow.id)).every(({ id }) => id !== old));
    });
  });

  test("divides each node's GPUs among tasks, commands and agents", async (context) => {
    const cluster = slurm({ mode: "pilot", nodes: 2, cpus: 2, directives: ["--gres=gpu:2"] });
    const on = await testFlow({ cluster }, context.onTestFinished);
    const [release, ...started] = Array.from({ length: 4 }, () => on.flag());
    await on.run(async () => {
      const model: any = await launch(tasks.Model, { gpus: 1 });
      expect((await model.where()).devices).toBe("0");
      const held = started.map(({ file }) => tasks.seen(file, release.file));
      await Promise.all(started.map((flag) => flag.raised()));
      const both = tasks.program.with({ resources: { gpus: 2 } });
      const last = both({ argv: ["printenv", "CUDA_VISIBLE_DEVICES", "SLURMD_NODENAME"] });
      release.raise();
      const places = (await Promise.all(held)).map(({ node, devices }) => `${node} ${devices}`);
      expect(places.sort()).toEqual(["n1 1", "n2 0", "n2 1"]);
      expect((await last).stdout).toBe("0,1\nn2\n");
      const { message } = await failureOf(launch(tasks.Model, { gpus: 3 }));
      expect(message).toContain("asks for gpus: 3, and its pilot can give it 2");
    });
  });
});
