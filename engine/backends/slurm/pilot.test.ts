import { launch, slurm, threads } from "flowscope";
import { beforeAll, expect, test, vi } from "vitest";
import { testPython } from "../../../test/python/interpreter.ts";
import { soakOnly } from "../../../test/soak-only.ts";
import { until, Workspace } from "../../../test/workspace.ts";
import { failureOf, loadTasks, testFlow } from "../../flow/fixtures/test-flow.ts";
import { describeOnSlurm, queueOf, standIns, tool } from "./fixtures/cluster.ts";
import { Occupancy } from "./pilot/occupancy.ts";
import { parseDuration } from "./pilot/time-left.ts";

const tasks = loadTasks(import.meta.url, "../fixtures/gpu-tasks.mjs");
const plain = tasks.seen.with({ resources: { gpus: 0 } });

test("squeue's durations", () => {
  const minutes = ["0:30", "2:00:00", "1-00:01:00 ", "UNLIMITED"].map((text) => parseDuration(text) / 60_000);
  expect(minutes).toEqual([0.5, 120, 1441, Infinity]);
});

const PYTHON_CAMPAIGN = `
import math, os, time
from flowscope import Agent, campaign, launch, processes, slurm, task

class Model(Agent):
    def __init__(self):
        self.state = []

    def where(self):
        self.state.append([os.environ["CUDA_VISIBLE_DEVICES"], os.environ["SLURM_JOB_ID"]])
        return self.state

@task
async def make():
    return await launch(Model, backend="cluster", gpus=1)

@task
def gate():
    while not os.path.exists("go"):
        time.sleep(0.05)

cluster = slurm("pilot", gpus=2, idle_minutes=0.02, submit_wait_minutes=math.inf)

@campaign(backends={"home": processes(1), "cluster": cluster})
async def screening():
    model = await make()
    await model.where()
    await gate()
    return await model.where()
`;

test("an agent keeps an idle allocation unless idleMinutes was set", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const [vacant, suspend] = [vi.fn(), vi.fn()];
  const occupancy = new Occupancy(0, false, vacant);
  const worker = occupancy.house({ run: vi.fn(), close: vi.fn() }, { idle: true, suspend }, () => {});
  occupancy.startTimer();
  await until(() => warn.mock.calls.length > 0);
  expect([vacant.mock.calls, suspend.mock.calls]).toEqual([[], []]);
  await worker.close();
  await until(() => vacant.mock.calls.length > 0);
  warn.mockRestore();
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

  test.for(testPython ? soakOnly(testPython) : [])(
    "suspends a Python campaign's agent, which a resume revives with its state and its GPU",
    async (python, context) => {
      const home = new Workspace({ "campaign.py": PYTHON_CAMPAIGN });
      context.onTestFinished(() => home.remove());
      const first = home.start(["run", "campaign.py", "--python", python]);
      await until(() => /is idle, and is given back/.test(first.output.stderr));
      first.child.kill("SIGKILL");
      await first.ended;
      home.write("go");
      const [before, after] = (await home.json("resume", "last")).result;
      expect([before[0], after[0]]).toEqual(["0", "0"]);
      expect(after[1]).not.toBe(before[1]);
    },
  );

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
