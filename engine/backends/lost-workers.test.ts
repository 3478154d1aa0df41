import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { processes, startRun, threads } from "flowscope";
import { expect, onTestFinished, test, vi } from "vitest";
import { ROOT, until, workspace } from "../../test/workspace.ts";
import { failureOf, isRunning, loadTasks, testFlow } from "../flow/fixtures/test-flow.ts";

const { echo, hold } = loadTasks(import.meta.url, "./fixtures/contract-tasks.mjs");
const { chatter, die, litter, misjudge, startBlock } = loadTasks(
  import.meta.url,
  "./fixtures/fatal-tasks.mjs",
);

test("however a process dies, that attempt alone fails, with the cause, and its slot is refilled", async () => {
  vi.stubEnv("NODE_OPTIONS", "--max-old-space-size=48");
  onTestFinished(() => void vi.unstubAllEnvs());
  const on = await testFlow({ pool: processes({ workers: 2 }) });
  const release = on.flag();
  await on.run(async () => {
    const bystander = hold(on.flag().file, release.file);
    const ways = {
      signal: "killed by SIGKILL",
      leak: "ran out of memory",
      timer: "nothing caught: From a timer.",
    };
    for (const [way, cause] of Object.entries(ways)) {
      const future = die(way);
      const error = await failureOf(future);
      expect(error.code).toBe("lost_worker");
      expect(error.message).toContain(cause);
      expect(on.printed(future.uid)).toContain("last words");
    }
    expect(await echo(1)).toBe(1);
    release.raise();
    expect(await bystander).toBe("released");
  });
});

test.each([
  ["threads", threads],
  ["processes", processes],
])(
  "on %s, neither a task's messages to its parent nor its late errors harm another",
  async (_name, backend) => {
    const on = await testFlow({ pool: backend({ workers: 1 }) });
    const [started, release] = [on.flag(), on.flag()];
    await on.run(async () => {
      expect(await chatter()).toBe("its own result");
      const [careless, next] = [litter(started.file), hold(started.file, release.file)];
      await until(() => /late timer.*late rejection/s.test(on.printed(careless.uid, "stderr")));
      release.raise();
      expect(await next).toBe("released");
    });
  },
);

test("cancelling a run whose task ignores its signal ends that run, and another in the process lives on", async () => {
  const space = workspace({
    "campaign.mjs": `import fs from "node:fs";
      import { campaign, task, threads } from "flowscope";
      const deaf = task({ name: "deaf" }, (dir) => {
        fs.writeFileSync(dir + "/started", "up");
        while (!fs.existsSync(dir + "/release")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        return "released";
      });
      export default campaign({ name: "deaf", backends: { pool: threads({ workers: 1 }) }, run: ({ dir }) => deaf(dir) });`,
  });
  const start = () => startRun(space.path("campaign.mjs"), { workspace: space.dir });
  const [doomed, other] = await Promise.all([start(), start()]);
  await until(() => [doomed, other].every(({ id }) => fs.existsSync(`${space.runDir(id)}/started`)));
  await doomed.cancel();
  expect([doomed.status(), doomed.components()[0]!.state]).toEqual(["cancelled", "cancelled"]);
  fs.writeFileSync(`${space.runDir(other.id)}/release`, "");
  expect(await other.result()).toBe("released");
});

test("a block in a worker is refused with the fix", async () => {
  const on = await testFlow({ pool: threads({ workers: 1 }) });
  await expect(on.run(() => startBlock())).rejects.toThrow("Call its function directly");
});

function script(files: Record<string, string>) {
  const space = workspace(files);
  fs.mkdirSync(space.path("node_modules"));
  fs.symlinkSync(ROOT, space.path("node_modules", "flowscope"));
  const child = spawn(process.execPath, ["main.mjs"], { cwd: space.dir });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  return { space, child, ended: once(child, "close").then(([code]) => ({ code, output })) };
}

test("no worker or program outlives a run that is killed", async () => {
  const { space, child } = script({
    "tasks.mjs": `import { command } from "flowscope";
      export const wait = command({ name: "wait" }, (log) =>
        ({ argv: ["sh", "-c", 'sleep 600 & echo $PPID $$ $! >> "$0"; wait', log] }));`,
    "main.mjs": `import { Flow, inline, processes, threads } from "flowscope";
      import { wait } from "./tasks.mjs";
      const backends = { a: inline(), b: threads({ workers: 1 }), c: processes({ workers: 1 }) };
      const flow = await Flow.create({ backends });
      await flow.run(() => Object.keys(backends).map((backend) => wait.with({ backend })(process.cwd() + "/pids")));`,
  });
  await until(() => space.lines("pids").length === 3);
  const pids = space.lines("pids").flatMap((line) => line.split(" ").map(Number));
  expect(new Set(pids.filter(isRunning)).size).toBe(8);
  child.kill("SIGKILL");
  await until(() => !pids.some(isRunning));
  expect(await space.json("runs")).toMatchObject([{ status: "interrupted", campaign: "main" }]);
});

test("a script that never shuts its flow down still ends, as a finished run that cannot be resumed", async () => {
  const { space, ended } = script({
    "tasks.mjs": `import { task } from "flowscope";
      export const twice = task({ name: "twice" }, (x) => 2 * x);`,
    "main.mjs": `import { Flow } from "flowscope";
      import { twice } from "./tasks.mjs";
      const flow = await Flow.create();
      console.log(await flow.run(() => twice(twice(1))));`,
  });
  expect(await ended).toEqual({ code: 0, output: "4\n" });
  expect(await space.json("show", "last")).toMatchObject({ status: "done", result: 4 });
  expect((await space.flowscope("resume", "last")).code).toBe(2);
});

test("a script whose top level would start a flow in every worker is told how to fix it", async () => {
  const { ended } = script({
    "main.mjs": `import { Flow, task } from "flowscope";
      const twice = task({ name: "twice" }, (x) => 2 * x);
      const flow = await Flow.create();
      await flow.run(() => twice(1));`,
  });
  const { code, output } = await ended;
  expect(code).toBe(1);
  expect(output).toContain("Move the tasks and agents into a module of their own");
});

test("a retry.on that throws in a worker is named in the failure", async () => {
  const on = await testFlow({ pool: threads({ workers: 1 }) });
  const error = await failureOf(on.run(() => misjudge()));
  expect(error.message).toContain("The retry.on of the task refuse");
  expect(error.cause).toBeInstanceOf(TypeError);
});
