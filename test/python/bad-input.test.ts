import fs from "node:fs";
import { expect, test } from "vitest";
import { describeOnSlurm } from "../../engine/backends/slurm/fixtures/cluster.ts";
import { describeWithPython, testPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";
import { IN_SOAK } from "../soak-only.ts";

const GOOD = "def relax(x): return x";
const TWENTY = `return Promise.all(Array.from({ length: 20 }, (_, x) => py("relax", { retry: { maxAttempts: 3 } })(x)));`;
const count = (text: string, part: string) => text.split(part).length - 1;

describeWithPython("bad input in Python is named once, with the interpreter and the fix", () => {
  test.each([
    [
      "a missing package",
      "import sklearn_nowhere",
      "No module named 'sklearn_nowhere'",
      "-m pip install sklearn_nowhere",
    ],
    ["a syntax error", "x = 1\ndef relax(:", "sim.py, line 2", "Mend it"],
    ["no such function", "def relaxx(x): pass", 'has no function "relax"', 'Did you mean "relaxx"?'],
    ["no function", "relax = 3", "is a int", "Name a function"],
    [
      "a script's top level",
      "import sys; sys.exit(2)",
      "its top level called sys.exit",
      '__name__ == "__main__"',
    ],
    [
      "a task that the top level calls",
      "from flowscope import task\n@task\ndef relax(x): pass\nrelax(1)",
      "outside the run's context",
      '__name__ == "__main__"',
    ],
    [
      "a result that cannot travel",
      "def relax(x): return {'f': (i for i in [])}",
      "result.f is a generator",
      "Pass plain data",
    ],
  ])("%s", async (what, source, cause, fix) => {
    const { space, start } = lab({ run: TWENTY, files: { "sim.py": source } });
    const run = start();
    const { code, stderr } = await run.ended;
    const id = await run.id();
    expect([code, count(stderr, cause), count(stderr, fix)]).toEqual([1, 1, 1]);
    expect(stderr).toContain(testPython);
    expect(space.journal(id).filter(({ t }) => t === "retry")).toEqual([]);
    // One fault of each kind: in loading, in finding the function, and in its result.
    if (!IN_SOAK && !/syntax|no such|result/.test(what)) return;
    space.write("sim.py", GOOD);
    expect((await space.json("resume", id)).result).toHaveLength(20);
  });

  test.each([
    ["no such interpreter", undefined, "there is no such file"],
    [
      "one that is too old",
      `exec ${testPython} -c "import sys, runpy; sys.version_info = (3, 8, 0); runpy.run_path(sys.argv[1])" "$2"`,
      "it is Python 3.8, and Flowscope needs 3.10",
    ],
    [
      "one that is broken",
      "echo no libpython >&2; exit 127",
      'it exited with code 127 at once, saying "no libpython"',
    ],
  ])("%s", async (_, script, cause) => {
    const { space } = lab({ run: TWENTY, files: { "sim.py": GOOD } });
    if (script)
      fs.writeFileSync(space.path("py"), `#!/bin/sh\necho >> ${space.path("starts")} x\n${script}`, {
        mode: 0o755,
      });
    const run = space.start(["run", "campaign.ts"], { FLOWSCOPE_PYTHON: "./py" });
    const { stderr } = await run.ended;
    expect(
      count(
        stderr,
        `The interpreter ${space.path("py")}, from FLOWSCOPE_PYTHON, cannot run Python tasks: ${cause}`,
      ),
    ).toBe(1);
    expect(stderr).toContain("--python PATH");
    expect(space.lines("starts").length).toBeLessThanOrEqual(4);
    if (!IN_SOAK && script) return;
    const resumed = await space.start(["resume", await run.id()], { FLOWSCOPE_PYTHON: testPython }).ended;
    expect(JSON.parse(resumed.stdout)).toHaveLength(20);
  });

  test.each([
    ["./missing.py:relax", /there is no file .*missing\.py/],
    ["./queue.py:relax", /already has a module "queue".* another name/],
    ["./sim.py", /needs a Python file and a name in it, as in "\.\/sim\.py:relax"/],
    ["./sim.v2.py:relax", /whose name has a dot/],
  ])("the target %s", async (target, said) => {
    const { start } = lab({
      top: `const relax = pythonTask({ name: "relax" }, "${target}");`,
      run: "await relax(1);",
      files: { "queue.py": GOOD },
    });
    expect((await start().ended).stderr).toMatch(said);
  });
});

describeOnSlurm("Python in batch jobs", () => {
  test.sequential.skipIf(!testPython)(
    "the first job that cannot load its code takes the others out of the queue",
    async () => {
      const { space, start } = lab({
        backends: `{ cluster: slurm({ mode: "jobs" }) }`,
        run: TWENTY.replace("20", "60"),
        files: { "sim.py": `print("x", file=open("loads", "a"))\nimport nowhere` },
      });
      expect(count((await start().ended).stderr, "No module named 'nowhere'")).toBe(1);
      expect(space.lines("loads").length).toBeLessThan(60);
    },
  );

  test.sequential.skipIf(!testPython)(
    "a job gets the code that the run began with, and the Python that its set-up loads",
    async () => {
      const { space } = lab({
        backends: `{ cluster: slurm({ mode: "jobs", cpus: 2, setup: ["echo 'SCALE = 1000' > units.py", "export VIRTUAL_ENV=${testPython.replace("/bin/python", "")}"] }) }`,
        run: `return py("relax")();`,
        files: {
          "units.py": "SCALE = 1",
          "sim.py": python`
          import os, sys, units
          def relax(): return units.SCALE, sys.executable, os.environ["OMP_NUM_THREADS"]`,
        },
      });
      expect((await space.json("run", "campaign.ts")).result).toEqual([1, testPython, "2"]);
    },
  );
});
