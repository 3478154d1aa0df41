import fs from "node:fs";
import { expect, test } from "vitest";
import { isRunning, until } from "../workspace.ts";
import { describeWithPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";
import { soakOnly } from "../soak-only.ts";

describeWithPython("a Python task", () => {
  test("runs in a warm worker, whose slot it shares with TypeScript's tasks", async () => {
    const { result } = lab({
      backends: "{ compute: threads({ workers: 1 }) }",
      top: `const script = task({ name: "script" }, async () => { const at = Date.now(); await sleep(30); return [0, at, Date.now()]; });`,
      run: `return Promise.all([py("span")(), script(), py("span")(), script(), py("span")()]);`,
      files: {
        "sim.py": python`
          import os, time
          def span():
              at = time.time()
              time.sleep(0.03)
              return os.getpid(), int(at * 1000), int(time.time() * 1000)`,
      },
    });
    const spans: number[][] = (await result()).toSorted((a: number[], b: number[]) => a[1] - b[1]);
    expect(new Set(spans.map(([pid]) => pid)).size).toBe(2);
    expect(spans.slice(1).filter(([, start], index) => start < spans[index][2])).toEqual([]);
  });

  test("imports its siblings and its package, and two folders may each have a module of one name", async () => {
    const { result } = lab({
      run: `return Promise.all(["a/sim.py", "b c/sim.py", "src/lab/md/sim.py"].map((path) => pythonTask({ name: path }, path + ":run")()));`,
      files: {
        "a/sim.py": "from units import NAME\ndef run(): return NAME",
        "a/units.py": "NAME = 'a'",
        "b c/sim.py": "\uFEFFimport units, common\r\ndef run():\r\n\treturn units.NAME + common.END",
        "b c/units.py": "NAME = 'b'",
        "common.py": "END = 'é'",
        "src/lab/__init__.py": "NAME = 'lab'",
        "src/lab/md/__init__.py": "",
        "src/lab/md/sim.py": "from .. import NAME\ndef run(): return NAME",
      },
    });
    expect(await result()).toEqual(["a", "bé", "lab"]);
  });

  test("gives values that are themselves again in the next task, awaited or not", async () => {
    const { result } = lab({
      run: `
        const made = py("make")();
        const { atoms, table, grid, model } = await made;
        return {
          seen: [atoms.numbers, atoms.results.energy < 1, table, grid.shape, String(model)],
          types: [await py("types")(made), await py("types")(await made)],
        };`,
      files: {
        "sim.py": python`
          from dataclasses import dataclass
          import numpy as np, pandas as pd
          from ase.build import bulk
          from ase.calculators.emt import EMT
          from sklearn.linear_model import Ridge
          @dataclass
          class Made:
              atoms: object
              table: object
              grid: object
              model: object
              pair: tuple
          def make():
              atoms = bulk("Cu")
              atoms.calc = EMT()
              atoms.get_potential_energy()
              return Made(atoms, pd.DataFrame({"metal": ["Cu"], "n": [4]}), np.eye(2, 3), Ridge(2).fit([[0], [1]], [0, 1]), (1, 2))
          def types(made):
              made.atoms.get_potential_energy(), made.model.predict([[1]])
              return [type(part).__name__ for part in (made, *vars(made).values())] + [made.grid.shape]`,
      },
    });
    const types = ["Made", "Atoms", "DataFrame", "ndarray", "Ridge", "tuple", [2, 3]];
    expect(await result()).toEqual({
      seen: [[29], true, [{ metal: "Cu", n: 4 }], [2, 3], "Ridge(alpha=2)"],
      types: [types, types],
    });
  });

  test("takes and gives files", async () => {
    const { result } = lab({
      run: `return (await py("shout")(file("in.txt"))).text();`,
      files: {
        "in.txt": "copper",
        "sim.py": python`
          from flowscope import file, task_context
          def shout(given):
              target = task_context().dir / "out.txt"
              with open(given) as source:
                  target.write_text(source.read().upper())
              return file(target)`,
      },
    });
    expect(await result()).toBe("COPPER");
  });

  test("starts tasks of its own, with keywords, retries and asyncio, and never off the record", async () => {
    const { result } = lab({
      backends: "{ compute: processes({ workers: 1 }) }",
      run: `return py("outer")();`,
      files: {
        "sim.py": python`
          import asyncio, contextvars
          from concurrent.futures import ThreadPoolExecutor
          from flowscope import Retry, TaskFailed, task, task_context
          class Flaky(Exception): pass
          @task(retry=Retry(max_attempts=3, on=Flaky))
          def inner(x, *, error=None):
              if error and task_context().attempt == 1:
                  raise {"flaky": Flaky, "key": KeyError}[error](x)
              return x
          @task(timeout=0.05)
          async def slow():
              await asyncio.sleep(600)
          def said(fn):
              try:
                  return fn()
              except RuntimeError as error:
                  return str(error)
          async def outer():
              done, _ = await asyncio.wait([inner(1, error="flaky"), inner(inner(2))])
              seen = [[future.result() for future in done], [await one for one in asyncio.as_completed([inner(3)])]]
              try:
                  await inner(4, error="key")
              except KeyError as error:
                  seen.append(error.args)
              try:
                  await slow()
              except TaskFailed as error:
                  seen.append(error.code)
              endless = slow.options(timeout=None)()
              seen.append(said(endless.result))
              endless.cancel()
              seen.append(type((await asyncio.gather(endless, return_exceptions=True))[0]).__name__)
              with ThreadPoolExecutor() as pool:
                  seen.append(pool.submit(said, lambda: inner(5)).result())
                  seen.append(await pool.submit(contextvars.copy_context().run, inner, 6).result())
              return seen`,
      },
    });
    expect(await result()).toEqual([
      [1, 2],
      [3],
      [4],
      "timeout",
      expect.stringContaining("await the future"),
      "CancelledError",
      expect.stringContaining("contextvars.copy_context().run"),
      6,
    ]);
  });

  test("that is nested is the very function that was given, though it bears another's name", async () => {
    const { result } = lab({
      run: `return py("outer")();`,
      files: {
        "sim.py": python`
          import asyncio, functools
          from flowscope import task
          def energy(x, scale=1): return x * scale
          @functools.wraps(energy)
          def wrapper(x): return 1000 * energy(x)
          in_mev, doubled = task(wrapper), task(functools.partial(energy, scale=2))
          @task
          def exhausted(): return next(iter([]))
          async def outer():
              [stopped] = await asyncio.gather(exhausted(), return_exceptions=True)
              return await in_mev(2), await doubled(2), type(stopped).__name__`,
      },
    });
    expect(await result()).toEqual([2000, 4, "RuntimeError"]);
  });

  test("has all that it prints kept with it, live, from Python, C and its programs", async () => {
    const { space, start } = lab({
      backends: "{ compute: processes({ workers: 1 }) }",
      run: `await Promise.all(Array.from({ length: 40 }, (_, n) => py("noisy")(n))); await py("waiting")();`,
      files: {
        "sim.py": python`
          import ctypes, os, time
          def noisy(n):
              print("python é", n)
              os.system(f"echo shell {n}")
              ctypes.CDLL(None).printf(b"native %d", n)
          def waiting():
              print("step 1", end="")
              while not os.path.exists("go"): time.sleep(0.01)`,
      },
    });
    const run = start();
    const id = await run.id();
    const printed = (n: number) =>
      fs.readFileSync(`${space.runDir(id)}/output/task.${String(n + 1).padStart(6, "0")}.1.stdout`, "utf8");
    await until(() => printed(40) === "step 1");
    space.write("go");
    expect((await run.ended).code).toBe(0);
    for (let n = 0; n < 40; n++) expect(printed(n)).toBe(`python é ${n}\nshell ${n}\nnative ${n}`);
  });

  test("harms no other by chdir, a redirection, sys.exit or a segfault", async () => {
    const { space, outcome } = lab({
      backends: "{ compute: processes({ workers: 1 }) }",
      run: `return [await failure(py("leave")()), await py("where")(), await failure(py("crash")()), await py("where")()];`,
      files: {
        "sim.py": python`
          import ctypes, os, sys
          def leave():
              os.chdir("/"); sys.stdout = None
              sys.exit(0)
          def crash(): ctypes.string_at(0)
          def where(): return sys.stdout and os.getcwd()`,
      },
    });
    const { id, result } = await outcome();
    expect(result).toMatchObject([
      { name: "SystemExit", message: expect.stringContaining("sys.exit(0)") },
      space.dir,
      { code: "lost_worker", message: expect.stringContaining("SIGSEGV") },
      space.dir,
    ]);
    expect(fs.readFileSync(`${space.runDir(id)}/output/task.000003.1.stderr`, "utf8")).toContain(
      "line 5 in crash",
    );
  });

  test("may use multiprocessing, and has as many BLAS threads as cpus", async () => {
    const { result } = lab({
      run: `return [await py("pooled")("fork"), await py("pooled")("spawn"), await py("threads")(), await py("threads", { resources: { cpus: 2 } })()];`,
      files: {
        "sim.py": python`
          import multiprocessing, os
          def square(x): return x * x
          def pooled(method):
              with multiprocessing.get_context(method).Pool(2) as pool:
                  return pool.map(square, [2, 3])
          def threads(): return os.environ["OPENBLAS_NUM_THREADS"]`,
      },
    });
    expect(await result()).toEqual([[4, 9], [4, 9], "1", "2"]);
  });

  test("that times out is interrupted, or stops itself if it has asked for its signal", async () => {
    const { space, result } = lab({
      run: `return Promise.all(["plain", "listening"].map((name) => failure(py(name, { timeoutMs: 1000 })())));`,
      files: {
        "sim.py": python`
          import time
          from pathlib import Path
          from flowscope import task_context
          def plain():
              try:
                  time.sleep(600)
              finally:
                  Path("cleaned").write_text("plain")
          def listening():
              Path("heard").write_text(str(task_context().signal.wait(600)))`,
      },
    });
    expect(await result()).toMatchObject([{ code: "timeout" }, { code: "timeout" }]);
    expect([space.lines("cleaned"), space.lines("heard")]).toEqual([["plain"], ["True"]]);
  });

  test.each([...soakOnly("SIGINT" as const), "SIGKILL"] as const)(
    "leaves no process after %s to the run",
    async (signal) => {
      const { space, start } = lab({
        run: `await py("spawner")();`,
        files: {
          "sim.py": python`
          import multiprocessing, os, subprocess, time
          def spawner():
              forked = multiprocessing.Process(target=time.sleep, args=[600])
              forked.start()
              programs = [subprocess.Popen(["sleep", "600"], start_new_session=own) for own in (False, True)]
              with open("pids.part", "w") as pids:
                  print(os.getpid(), forked.pid, *(program.pid for program in programs), sep="\n", file=pids)
              os.rename("pids.part", "pids")
              time.sleep(600)`,
        },
      });
      const run = start();
      await until(() => space.lines("pids").length > 0);
      expect(space.lines("pids").map(isRunning)).toEqual([true, true, true, true]);
      run.child.kill(signal);
      await until(() => !space.lines("pids").some(isRunning));
    },
  );

  test("that fails is named with its line, as is a script that a command runs", async () => {
    const files = {
      "sim.py": "import json\ndef parse():\n    return json.loads('{')\nif __name__ == '__main__': parse()",
    };
    const script = `command({ name: "script" }, () => ({ argv: ["python3", process.cwd() + "/sim.py"] }))`;
    for (const called of ['py("parse")', script]) {
      const { space, start } = lab({ top: `const called = ${called};`, run: "await called();", files });
      expect((await start().ended).stderr).toMatch(
        new RegExp(`^${space.dir}/sim.py:3: [\\w.]*JSONDecodeError: Expecting`, "m"),
      );
    }
  });
});
