// With declared devices: nothing here touches a real GPU.
import fs from "node:fs";
import { inline, launch, processes, task, threads } from "flowscope";
import { afterEach, expect, test, vi } from "vitest";
import { testPython } from "../../../test/python/interpreter.ts";
import { Workspace } from "../../../test/workspace.ts";
import { failureOf, isRunning, loadTasks, testFlow } from "../../flow/fixtures/test-flow.ts";
import { parseDevices } from "./devices.ts";

const tasks = loadTasks(import.meta.url, "../fixtures/gpu-tasks.mjs");
const asking = (gpus: number, backend?: string) => tasks.seen.with({ backend, resources: { gpus } });
const printDevices = { argv: ["printenv", "CUDA_VISIBLE_DEVICES"] };

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test.for([
  ["2, 0,2", ["2", "0"]],
  ["GPU-8932f937,MIG-GPU-89/1/0", ["GPU-8932f937", "MIG-GPU-89/1/0"]],
  ["0,-1,1", ["0"]],
  ["NoDevFiles", []],
  ["", []],
] as const)("CUDA_VISIBLE_DEVICES=%j names %j", ([list, devices]) => {
  expect(parseDevices(list)).toEqual(devices);
});

test("backends share the run's devices, and a task that waits for one holds up no other", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "3,GPU-a1");
  const on = await testFlow({ wide: processes({ workers: 2 }), light: threads({ workers: 1 }) });
  const [a, b, release] = [on.flag(), on.flag(), on.flag()];
  await on.run(async () => {
    const held = [asking(1)(a.file, release.file), asking(1, "light")(b.file, release.file)];
    expect(new Set([await a.raised(), await b.raised()])).toEqual(new Set(["3", "GPU-a1"]));
    const [cancelled, both] = [asking(1)(), asking(2)()];
    expect(await asking(0)()).toMatchObject({ devices: "3,GPU-a1" });
    expect([cancelled.state, both.state]).toEqual(["pending", "pending"]);
    cancelled.cancel();
    release.raise();
    expect(await both).toMatchObject({ devices: "3,GPU-a1" });
    expect((await Promise.all(held)).map(({ pid }) => isRunning(pid))).toEqual([false, false]);
    expect(on.row(both.uid).history[0].worker).toMatch(/^process \d+, GPU 3,GPU-a1$/);
    const { message } = await failureOf(asking(3)());
    expect(message).toContain('Task "seen" asks for gpus: 3, and the run has 2');
  });
});

test("a task lends its device to the tasks that it waits for, and halves share one", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "5");
  const on = await testFlow({ pool: processes({ workers: 2 }) });
  const [a, b] = [on.flag(), on.flag()];
  await on.run(async () => {
    expect(await Promise.all([tasks.nest(1), tasks.nest(0)])).toEqual([["5", "5"], ["5"]]);
    // Each ends only once the other has started.
    await Promise.all([asking(0.5)(a.file, b.file), asking(0.5)(b.file, a.file)]);
    expect([a.text(), b.text()]).toEqual(["5", "5"]);
  });
});

test("an agent keeps its device, through a crash too, and what then cannot fit is refused", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "0,1");
  const on = await testFlow({ pool: threads({ workers: 1 }) });
  await on.run(async () => {
    const model: any = await launch(tasks.Model, { gpus: 1 });
    await failureOf(model.crash());
    const { devices } = await model.where();
    expect(new Set([devices, (await tasks.seen()).devices])).toEqual(new Set(["0", "1"]));
    expect((await failureOf(asking(2)())).message).toContain("agents, which keep theirs until the run ends");
  });
});

test("on inline a command gets its own device, and a function is told that it cannot", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "4,5");
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const on = await testFlow({ here: inline() });
  const { stdout } = await on.run<any>(() => tasks.program.with({ resources: { gpus: 1 } })(printDevices));
  expect(stdout).toBe("4\n");
  expect(warn).not.toHaveBeenCalled();
  await on.run(() => Promise.all([tasks.seen(), tasks.seen()]));
  expect(warn.mock.calls).toEqual([[expect.stringContaining("sees all of the run's GPUs")]]);
});

test("with no variable the devices are nvidia-smi's, and with none at all tasks still run", async (context) => {
  const bin = new Workspace();
  context.onTestFinished(() => bin.remove());
  vi.stubEnv("CUDA_VISIBLE_DEVICES", undefined);
  vi.stubEnv("PATH", `${bin.dir}:${process.env.PATH}`);
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const printed = async (script: string) => {
    fs.writeFileSync(bin.path("nvidia-smi"), `#!/bin/sh\n${script}`, { mode: 0o755 });
    const on = await testFlow({ here: inline() });
    const program = tasks.program.with({ resources: { gpus: 2 } });
    return (await on.run<any>(() => program({ argv: ["sh", "-c", "echo $CUDA_VISIBLE_DEVICES"] }))).stdout;
  };
  expect(await printed("echo GPU-a; echo GPU-b; echo GPU-c")).toBe("GPU-a,GPU-b\n");
  expect(await printed("exit 9")).toBe("\n");
  expect(warn.mock.calls).toEqual([[expect.stringContaining("shows no GPU")]]);
});

test.skipIf(!testPython)("Python tasks and agents get their devices", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "6,7");
  const on = await testFlow({ here: inline({ python: testPython }) });
  const seen = await on.run(async () => {
    const model: any = await launch(tasks.PythonModel, { gpus: 1 });
    return Promise.all([model.where(), tasks.seenInPython()]);
  });
  expect(new Set(seen.map(({ devices }) => devices))).toEqual(new Set(["6", "7"]));
});

test("nested tasks of mixed sizes never deadlock, nor use more devices than there are", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "0,1");
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const on = await testFlow({ a: { ...inline(), slots: 2 }, b: { ...inline(), slots: 3 } });
  let seed = 1;
  const pick = <T>(...options: T[]) => {
    seed = (seed * 48271) % 2147483647;
    return options[seed % options.length];
  };
  let [used, most] = [0, 0];
  const work = async (gpus: number) => {
    used += gpus;
    most = Math.max(most, used);
    for (let turns = pick(1, 2, 5); turns > 0; turns--) await new Promise(setImmediate);
    used -= gpus;
  };
  const tree = (depth: number): PromiseLike<number> => {
    const resources = { gpus: pick(0, 0.5, 1, 2), cpus: pick(1, 1, 2) };
    return task({ name: "tree", backend: pick("a", "b"), resources }, async () => {
      await work(resources.gpus);
      const sizes = await Promise.all(Array.from({ length: depth && 2 }, () => tree(depth - 1)));
      await work(resources.gpus);
      return sizes.reduce((sum, size) => sum + size, 1);
    })();
  };
  const sizes = await on.run(() => Promise.all(Array.from({ length: 12 }, () => tree(3))));
  expect(sizes).toEqual(Array(12).fill(15));
  expect(most).toBe(2);
});
