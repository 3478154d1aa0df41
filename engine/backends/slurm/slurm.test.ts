import fs from "node:fs";
import { Flow, inline, launch, slurm } from "flowscope";
import { expect, test } from "vitest";
import { until, Workspace } from "../../../test/workspace.ts";
import { failureOf, loadTasks, testFlow } from "../../flow/fixtures/test-flow.ts";
import { describeOnSlurm, queueOf, tool } from "./fixtures/cluster.ts";
import { squares } from "./fixtures/squares.ts";
import { requestArgs } from "./client/options.ts";

const tasks = loadTasks(import.meta.url, "./fixtures/tasks.mjs");
const MODES = ["jobs", "pilot"] as const;

test.for([
  [undefined, 'mode must be "jobs" or "pilot"'],
  [{ mode: "jobs", time: "1:00:00" }, 'has no option "time"'],
  [{ mode: "pilot", maxJobs: 4 }, 'slurm({ mode: "pilot" }) has no option "maxJobs"'],
  [{ mode: "jobs", memoryMb: "4G" }, "memoryMb must be a number above 0"],
  [{ mode: "jobs", account: "lab\n#SBATCH --exclusive" }, "account must be a name"],
  [{ mode: "jobs", setup: "module load lammps" }, "setup must be an array of strings"],
  [{ mode: "jobs", directives: ["#SBATCH --exclusive"] }, "with no #SBATCH before it"],
  [{ mode: "jobs", directives: ["--constraint=a100 --exclusive"] }, "must be one long option"],
  [{ mode: "jobs", directives: ["--comment=a\n--exclusive"] }, "must be one long option"],
  [{ mode: "jobs", directives: ['--constraint="a|b"'] }, "has quotes"],
  [{ mode: "jobs", directives: ["--output=mine.log"] }, "Flowscope sets itself"],
  [{ mode: "jobs", directives: ["--time=10"] }, "Use timeMinutes instead"],
] as const)("slurm(%j) is refused", ([options, message]) => {
  expect(() => slurm(options as never)).toThrow(message);
});

test("a task's resources override the backend's sizes", () => {
  const options = { mode: "jobs", account: "lab", qos: "long", cpus: 2, gpus: 1, timeMinutes: 10 } as const;
  const common = ["--account=lab", "--qos=long"];
  expect(requestArgs(options)).toEqual([
    ...common,
    "--time=10",
    "--nodes=1",
    "--cpus-per-task=2",
    "--gres=gpu:1",
  ]);
  expect(requestArgs(options, { cpus: 8, gpus: 0, memoryMb: 1.5, timeMinutes: 0.1 })).toEqual([
    ...common,
    "--time=1",
    "--nodes=1",
    "--cpus-per-task=8",
    "--mem=2M",
  ]);
});

test.for(MODES)("where there is no Slurm, %s says so", async (mode, context) => {
  const { home, words } = squares(context, { options: { mode } });
  const { stderr } = await home.start(words, { PATH: home.path("empty") }).ended;
  expect(stderr).toContain(
    "sbatch was not found on PATH. Start the campaign on a host that has Slurm's commands",
  );
});

describeOnSlurm("slurm()", () => {
  test("a burst is one array for each size, and each job gets what it asked for", async (context) => {
    const cluster = slurm({ mode: "jobs", partition: "local", cpus: 2, memoryMb: 100 });
    const on = await testFlow({ cluster }, context.onTestFinished);
    const names = ["SLURM_CPUS_PER_TASK", "SLURM_MEM_PER_NODE", "SLURM_ARRAY_TASK_COUNT"];
    const large = tasks.environment.with({ resources: { cpus: 3, memoryMb: 200 } });
    const seen = await on.run(() =>
      Promise.all([tasks.environment(...names), large(...names), tasks.environment(...names)]),
    );
    expect(seen).toEqual([
      ["2", "100", "2"],
      ["3", "200", undefined],
      ["2", "100", "2"],
    ]);
  });

  test.for(MODES)("in %s, names and paths stay text, and set-up lines run", async (mode, context) => {
    const space = new Workspace();
    context.onTestFinished(() => space.remove());
    const odd = `it's "%j" $(echo x); é|y`;
    fs.mkdirSync(space.path(odd));
    fs.symlinkSync(process.execPath, space.path(odd, "node"));
    const cluster = slurm({
      mode,
      directives: [`--comment=${odd}`],
      setup: ["#SBATCH --partition=nowhere", "printf 'Loading…'; read line || true", "export LOADED=$#\r\n"],
      nodePath: space.path(odd, "node"),
    });
    const flow = await Flow.create({ backends: { cluster }, workspace: space.path(odd) });
    const [job, loaded] = await flow
      .run(() => tasks.environment.with({ name: `${odd}\n#SBATCH --hold` })("SLURM_JOB_ID", "LOADED"))
      .finally(() => flow.shutdown());
    expect(loaded).toBe("0");
    expect(await tool("squeue", "--noheader", "--states=all", `--jobs=${job}`, "--format=%k")).toBe(odd);
  });

  test.for(MODES)(
    "in %s, a command spreads over the nodes with srun, in its task's trace",
    async (mode, context) => {
      const on = await testFlow({ cluster: slurm({ mode, nodes: 2, cpus: 2 }) }, context.onTestFinished);
      const srun = ["srun", "--ntasks=4", "--cpus-per-task=1", "sh", "-c"];
      const { stdout } = await on.run(() =>
        tasks.program({ argv: [...srun, "echo $SLURM_PROCID $SLURMD_NODENAME $TRACEPARENT"] }),
      );
      const ranks = stdout.trim().split("\n").sort();
      const span = on.record.spans().find(({ name }) => name === "task program")!;
      const parent = `00-${on.journal()[0].traceId}-${span.id}-01`;
      expect(ranks).toEqual(["0 n1", "1 n1", "2 n2", "3 n2"].map((rank) => `${rank} ${parent}`));
      const recorded = (type: string) => on.journal().filter(({ t }) => t === type);
      expect(recorded("program").map(({ argv }) => argv[0])).toEqual(["srun"]);
      if (mode === "jobs") expect(recorded("start")[0].cpus).toBe(4);
    },
  );

  test("batch jobs refuse agents, and calls from a task, with the way out", async (context) => {
    const on = await testFlow({ cluster: slurm({ mode: "jobs" }), home: inline() }, context.onTestFinished);
    const errors = await on.run(async () => {
      const tally = await launch(tasks.Tally, { backend: "home" });
      const refused = [launch(tasks.Tally), tasks.addTo(tally, 1), tasks.fibonacci(2), tasks.callAndForget()];
      return Promise.all(refused.map(failureOf));
    });
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/Agent "Tally" cannot live on .*"pilot"/),
      expect.stringMatching(/cannot call the action "add".*"pilot"/),
      expect.stringMatching(/cannot start the task "fibonacci".*"pilot"/),
      expect.stringMatching(/cannot start the task "echo"/),
    ]);
  });

  test("a pilot refuses what it has no room for, and asks Slurm for nothing", async (context) => {
    const cluster = slurm({ mode: "pilot", nodes: 2, cpus: 2, timeMinutes: 5 });
    const on = await testFlow({ cluster }, context.onTestFinished);
    const errors = await on.run(() =>
      Promise.all(
        [{ cpus: 3 }, { timeMinutes: 6 }, { gpus: 1 }].map((resources) =>
          failureOf(tasks.echo.with({ resources })(1)),
        ),
      ),
    );
    expect(errors[0].message).toContain("asks for cpus: 3, and its pilot can give it 2");
    expect(errors[1].message).toContain("asks for timeMinutes: 6, and its pilot can give it 5");
    expect(errors[2].message).toContain("asks for gpus: 1, and its pilot can give it 0");
    expect(await queueOf(on.flow.id, "--states=all")).toEqual([]);
    expect(() => slurm({ mode: "pilot", allocation: "current" })).toThrow("this process is in no Slurm job");
  });

  test("when a pilot's job ends, its task is lost, and the retry and the agent go on in a new one", async (context) => {
    const on = await testFlow({ cluster: slurm({ mode: "pilot" }) }, context.onTestFinished);
    const [started, release] = [on.flag(), on.flag()];
    const jobs = await on.run(async () => {
      const agent: any = await launch(tasks.Whereabouts);
      const [first] = await agent.note();
      const held = tasks.hold.with({ retry: { maxAttempts: 2 } })(started.file, release.file);
      await started.raised();
      await tool("scancel", first);
      await until(() => on.row(held.uid).history.length === 2);
      release.raise();
      await held;
      expect(on.row(held.uid).history.map(({ error }) => error?.message)).toEqual([
        expect.stringContaining("was lost: its job was cancelled"),
        undefined,
      ]);
      return agent.note();
    });
    await on.flow.shutdown();
    const listed = await queueOf(on.flow.id, "--states=all", "--sort=i");
    expect(listed).toEqual(jobs.map((id: string) => ({ id, state: "CANCELLED" })));
    expect(listed).toHaveLength(2);
  });

  test("500 short tasks in a pilot take one job and one step", async (context) => {
    const lab = squares(context, { count: 500, options: { mode: "pilot", cpus: 2 } });
    const { id, result } = await lab.run().outcome();
    expect(result).toEqual(Array.from({ length: 500 }, (_, n) => n * n));
    expect(["sbatch", "srun", "scancel"].map((name) => lab.calls(name).length)).toEqual([1, 1, 1]);
    expect(lab.calls("squeue").length).toBeLessThan(20);
    expect(await queueOf(id)).toEqual([]);
  });
});
