import { inline, launch, processes, threads } from "flowscope";
import { describe, test } from "vitest";
import { source } from "../../test/sources.ts";
import { until, Workspace } from "../../test/workspace.ts";
import { failureOf, isRunning, loadTasks, testFlow } from "../flow/fixtures/test-flow.ts";

const tasks = loadTasks(import.meta.url, "./fixtures/spawning-tasks.mjs");
const BACKENDS = {
  inline: () => inline(),
  threads: () => threads({ workers: 1 }),
  processes: () => processes({ workers: 1 }),
};
const pidIn = (flag: { text(): string }) => until(() => Number(flag.text()));
const ended = (pid: number) => until(() => !isRunning(pid));

describe.concurrent("a program that a task starts", () => {
  test.for([
    ["awaits", "threads"],
    ["awaits", "inline"],
    ["leaves", "threads"],
    ["leaves", "processes"],
    ...(process.platform === "linux" ? [["blocks", "threads"]] : []),
  ])("ends when a task that %s on %s is cancelled", async ([name, backend], { onTestFinished }) => {
    const on = await testFlow({ home: BACKENDS[backend]() }, onTestFinished);
    const flag = on.flag();
    await on.run(async () => {
      const future = tasks[name](flag.file);
      const pid = await pidIn(flag);
      future.cancel();
      await failureOf(future);
      await ended(pid);
    });
  });

  test("lasts as long as the worker, if it is unreferenced", async ({ expect, onTestFinished }) => {
    const on = await testFlow({ home: BACKENDS.threads() }, onTestFinished);
    const flag = on.flag();
    await on.run(async () => {
      const future = tasks.shares(flag.file);
      await pidIn(flag);
      future.cancel();
      await failureOf(future);
    });
    expect(isRunning(await pidIn(flag))).toBe(true);
    await on.flow.shutdown();
    await ended(await pidIn(flag));
  });

  test.for(["inline", "threads"])(
    "ends with a cancelled action, or else with its agent, on %s",
    async (backend, { expect, onTestFinished }) => {
      const on = await testFlow({ home: BACKENDS[backend]() }, onTestFinished);
      const [server, solver] = [on.flag(), on.flag()];
      await on.run(async () => {
        const agent: any = await launch(tasks.Server, { args: [server.file] });
        const call = agent.solve(solver.file);
        const pid = await pidIn(solver);
        call.cancel();
        await agent.ping();
        await ended(pid);
      });
      expect(isRunning(await pidIn(server))).toBe(true);
      await on.flow.shutdown();
      await ended(await pidIn(server));
    },
  );

  test.for(["SIGKILL", "SIGTERM"] as const)(
    "ends when the run gets %s",
    async (signal, { onTestFinished }) => {
      const blocking = process.platform === "linux";
      const home = new Workspace({
        "c.ts": source(`
import { exec, execSync } from "node:child_process";
const SLEEP = "echo $$ >>log; exec sleep 600";
const awaits = task({ name: "awaits" }, () => new Promise((resolve) => exec(SLEEP, resolve)));
const blocks = task({ name: "blocks" }, () => void execSync(SLEEP));
export default campaign({ name: "helpers", backends: { t: threads({ workers: 2 }), i: inline() },
  run: () => Promise.all([awaits(), awaits.with({ backend: "i" })(), ${blocking ? "blocks" : "awaits"}()]) });`),
      });
      onTestFinished(() => home.remove());
      const run = home.start(["run", "c.ts"]);
      await run.id();
      await until(() => home.lines("log").length === 3);
      run.child.kill(signal);
      for (const pid of home.lines("log")) await ended(Number(pid));
      await run.ended;
    },
  );
});
