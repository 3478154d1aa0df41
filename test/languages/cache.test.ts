import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { describeOnSlurm } from "../../engine/backends/slurm/fixtures/cluster.ts";
import { describeWithPython, testPython } from "../python/interpreter.ts";
import { ROOT, until, workspace } from "../workspace.ts";
import { cachedLab } from "./cached-lab.ts";
import { inBothLanguages } from "./trial.ts";

const API = pathToFileURL(`${ROOT}/dist/api.js`).href;

inBothLanguages("the cache", (_, language) => {
  test("gives results, files and metrics to another run, and misses on each edit that could change them", async () => {
    const { space, run, define, taken, events } = cachedLab(language);
    const first = await run("--all");
    expect(first.result).toEqual(["Cu 400 eV", "one", "A Cu 400 eV", 42]);

    fs.appendFileSync(space.path(`campaign.${language}`), "\n");
    space.write("template.txt", "B ");
    define("lazy", "WORD", "two");
    const second = await run("--all");
    expect([second.result, taken(second.id)]).toEqual([["Cu 400 eV", "two", "B Cu 400 eV", 42], ["relax"]]);
    expect(events(second.id, "skipped")).toMatchObject([{ reason: "its arguments hold an agent's handle" }]);

    const third = await run("--all");
    expect([third.result, taken(third.id)]).toEqual([second.result, ["relax", "lazily", "script"]]);
    const methods = await space.flowscope("export", third.id, "--format", "methods");
    expect(methods.stdout).toMatch(/3 results came from the cache, made in `\w+`, `\w+`/);
    for (const { id } of [first, second]) fs.rmSync(space.runDir(id), { recursive: true });
    const record = await openRun(third.id, { workspace: space.dir });
    expect(record.metrics()).toEqual([{ name: "cutoff", step: 0, value: 400 }]);
    expect(record.components()[0].cachedFrom).toEqual({ run: first.id, uid: "task.000001" });
    expect(await (record.components()[0].result as any).energy.text()).toBe("Cu 400 eV");

    space.write("script.sh", 'cat "$1" in.txt');
    const fourth = await run("--all");
    expect([fourth.result[2], taken(fourth.id)]).toEqual(["Cu 400 eVB ", ["relax", "lazily"]]);
    expect(events(fourth.id, "missed")[0].reason).toContain("the command's file script.sh changed");

    define("units", "UNIT", "meV");
    const fifth = await run();
    expect(fifth.result).toEqual(["Cu 400 meV"]);
    expect((await space.flowscope("why", fifth.id, "task.000001")).stdout).toContain(
      `units.${language} changed since`,
    );
  });
});

test("runs that ask at once do the work once, and one takes over from a run that is killed", async () => {
  const { space, start, events } = cachedLab("ts");
  for (const metal of ["Cu", "Ni"]) space.write(`hold-${metal}`);
  const [killed, living] = [start("--metals", "Ni"), start("--metals", "Cu")];
  await until(() => space.lines("ran").length === 2);
  const waiting = start("--metals", "Cu,Ni", "--json");
  const id = await waiting.id();
  await until(() => events(id, "waiting").length === 2);
  killed.child.kill("SIGKILL");
  await until(() => space.lines("ran").length === 3);
  for (const metal of ["Cu", "Ni"]) space.delete(`hold-${metal}`);
  const { stdout, stderr } = await waiting.ended;
  expect([JSON.parse(stdout).result, space.lines("ran").sort()]).toEqual([
    ["Cu 400 eV", "Ni 400 eV"],
    ["Cu", "Ni", "Ni"],
  ]);
  expect(events(id, "taken")).toMatchObject([{ from: { run: await living.id() } }]);
  expect(stderr).toMatch(/1 result came from the cache, which saved \d/);
});

test("a failure is not cached, --no-cache lasts, --rerun discards for every run, and why names what differs", async () => {
  const { space, run, taken } = cachedLab("ts");
  const { id: source } = await run("--metals", "Cu,Fe");
  const { id: taker } = await run("--metals", "Cu,Fe");
  const { id: without } = await run("--metals", "Fe", "--no-cache");
  await space.json("resume", without, "--metals", "Cu");
  expect([space.lines("ran"), taken(taker)]).toEqual([["Cu", "Fe", "Fe", "Fe", "Cu"], ["relax"]]);

  const other = await run("--cutoff", "520", "--version", "2");
  expect((await space.json("why", other.id, "task.000001")).cache).toMatchObject({
    nearest: { uid: "task.000001" },
    differences: ["the version: 1 → 2", "the argument options.cutoff: 400 → 520"],
  });
  await space.json("resume", other.id, "--version", "3");
  expect((await space.json("why", other.id, "task.000002")).record).toMatchObject({
    nearest: { run: other.id, uid: "task.000001" },
    differences: ["the version: 2 → 3"],
  });

  space.write("hold-Cu");
  const rerun = space.start(["resume", taker, "--rerun", "task.000001"]);
  await until(() => space.lines("ran").length === 8);
  rerun.child.kill("SIGKILL");
  await rerun.ended;
  space.delete("hold-Cu");
  const after = await run();
  expect((await space.json("why", after.id, "task.000001")).cache.text).toBe(
    `task.000001 of run ${source} had the same arguments, but its result was discarded with --rerun.`,
  );
});

test("a damaged result is a miss, and other versions are named", async () => {
  const { space, run, start, taken } = cachedLab("ts");
  const { id } = await run("--metals", "Cu,Ni");
  const [kept] = space.journal(id).filter(({ t }) => t === "end");
  fs.rmSync(`${space.runDir(id)}/files/${kept.value.energy.data.hash}`, { recursive: true });
  const [versions] = fs.readdirSync(space.path(".flowscope/cache/versions"));
  space.write(`.flowscope/cache/versions/${versions}`, '[{ "Node": "18.0.0" }]');
  const second = start("--metals", "Cu,Ni");
  expect((await second.ended).stderr).toContain(`other versions: Node (18.0.0 → ${process.versions.node})`);
  expect([space.lines("ran"), taken(await second.id())]).toEqual([["Cu", "Ni", "Cu"], ["relax"]]);
});

test("a nested task that waits for the cache cannot deadlock a backend, and its parent's entry goes with it", async () => {
  const { space, taken } = cachedLab("ts");
  space.write(
    "nested.ts",
    `import { campaign, task, threads } from "flowscope";
    import { relax } from "./physics.ts";
    export const outer = task({ name: "outer", cache: true }, async () => (await relax("Cu", { cutoff: 1 })).energy);
    const inside = () => task({ name: "inside", cache: true, backend: "one" }, () => 1)().catch((error) => error.message);
    export default campaign({
      name: "nested",
      backends: { one: threads({ workers: 1 }) },
      run: async () => (await Promise.all([outer(), relax("Cu", { cutoff: 1 })]), inside()),
    });`,
  );
  const first = await space.json("run", "nested.ts");
  expect([space.lines("ran"), first.result]).toEqual([["Cu"], expect.stringContaining("cannot be cached")]);
  const second = await space.json("run", "nested.ts");
  expect(new Set(taken(second.id))).toEqual(new Set(["outer", "relax"]));
  expect((await space.json("compare", first.id, second.id)).verdict).toBe("same");
  expect((await openRun(second.id, { workspace: space.dir })).metrics()).toHaveLength(2);
  space.write("hold-Cu");
  const rerun = space.start(["resume", second.id, "--rerun", "task.000002"]);
  await until(() => space.lines("ran").length === 2);
  space.delete("hold-Cu");
  await rerun.ended;
  expect(taken((await space.json("run", "nested.ts")).id)).not.toContain("outer");
});

describeOnSlurm("the cache on Slurm", () => {
  test("a hit submits no job, not even for a command", async () => {
    const { space, run, taken } = cachedLab("ts");
    const first = await run("--all", "--cluster");
    const second = await run("--all", "--cluster");
    expect([second.result, taken(second.id)]).toEqual([first.result, ["relax", "lazily", "script"]]);
    expect(space.journal(second.id).filter(({ t }) => t === "placed")).toEqual([]);
  });
});

test("a script that is edited while it runs offers nothing under its new text", () => {
  const space = workspace({
    "sim.mjs": `import { task } from "${API}";\nexport const k = task({ name: "k", cache: true }, () => 500);`,
    "script.mjs": `import fs from "node:fs";
      import { Flow, inline } from "${API}";
      import { k } from "./sim.mjs";
      fs.writeFileSync("sim.mjs", fs.readFileSync("sim.mjs", "utf8").replace("500", "600"));
      const flow = await Flow.create({ backends: { here: inline() } });
      console.log(String(await flow.run(() => k())));
      await flow.shutdown();`,
  });
  const run = () => execFileSync(process.execPath, ["script.mjs"], { cwd: space.dir, encoding: "utf8" });
  expect([run(), run()]).toEqual(["500\n", "600\n"]);
});

test("an edit to a file that Node loads by itself is a miss, however it is imported", async () => {
  const cached = (head: string, body: string) =>
    `import { task } from "flowscope";\n${head}\nexport default task({ name: "k", cache: true }, () => ${body});`;
  const space = workspace({
    "aliased.ts": cached(
      'import { createRequire } from "node:module";\nconst load = createRequire(import.meta.url);',
      'load("./a.cjs")',
    ),
    "linked.ts": cached('import { k } from "lab";', "k"),
    "lab/index.mjs": 'export { k } from "./inner.mjs";',
    "lab/package.json": '{ "main": "index.mjs" }',
    "quoted.ts": cached(`import { k } from "./Young's modulus.ts";`, "k"),
    "later.ts": cached("", `["from", import("./Young's modulus.ts")][1].then(({ k }) => k)`),
    "computed.ts": cached('import choose from "./choose.cjs";', 'choose("b")'),
    "choose.cjs": 'module.exports = (name) => require("./" + name + ".cjs");',
    "c.ts": `import { campaign, inline } from "flowscope";
      import aliased from "./aliased.ts";
      import linked from "./linked.ts";
      import quoted from "./quoted.ts";
      import later from "./later.ts";
      import computed from "./computed.ts";
      export default campaign({ name: "c", backends: { i: inline() }, run: () => Promise.all([aliased(), linked(), quoted(), later(), computed()]) });`,
  });
  fs.mkdirSync(space.path("node_modules"), { recursive: true });
  fs.symlinkSync(space.path("lab"), space.path("node_modules", "lab"));
  const runWith = async (k: number) => {
    for (const name of ["a.cjs", "b.cjs"]) space.write(name, `module.exports = ${k};`);
    for (const name of ["lab/inner.mjs", "Young's modulus.ts"]) space.write(name, `export const k = ${k};`);
    const { id, result } = await space.json("run", "c.ts");
    return [result, space.journal(id).filter(({ event }) => event === "taken").length];
  };
  await runWith(1);
  expect(await runWith(2)).toEqual([[2, 2, 2, 2, 2], 0]);
  expect(await runWith(1)).toEqual([[1, 1, 1, 1, 1], 4]);
});

test("a file that was loaded, and edited before the first cached call, is not vouched for", async () => {
  const space = workspace({
    "k.cjs": "module.exports = 1;",
    "c.ts": `import fs from "node:fs";
      import { campaign, inline, task } from "flowscope";
      import k from "./k.cjs";
      const read = task({ name: "read", cache: true }, () => k);
      export default campaign({ name: "c", backends: { i: inline() }, run() {
        // A file's times come from a coarser clock.
        const began = Date.now();
        do fs.writeFileSync("k.cjs", "module.exports = 2;");
        while (fs.statSync("k.cjs").ctimeMs <= began);
        return read();
      } });`,
  });
  const { id, result } = await space.json("run", "c.ts");
  expect([result, space.journal(id).findLast(({ t }) => t === "cache").reason]).toEqual([
    1,
    "k.cjs changed during the run",
  ]);
});

describeWithPython("the cache and Python's ways", () => {
  test("a task is not stored if one that it starts loads code by a path", async () => {
    const space = workspace({
      "model.py": 'import runpy\ndef score(): return runpy.run_path("potential.py")["K"]',
      "potential.py": "K = 1",
      "c.ts": `import { campaign, pythonTask, task } from "flowscope";
        const score = pythonTask({ name: "score" }, "./model.py:score");
        const outer = task({ name: "outer", cache: true }, async () => await score());
        export default campaign({ name: "c", run: () => outer() });`,
    });
    const { id } = await space.json("run", "c.ts", "--python", testPython);
    expect(space.journal(id).findLast(({ t }) => t === "cache")).toMatchObject({
      event: "skipped",
      reason: "model.py loads code by a path, where edits are not seen",
    });
  });

  test("what it cannot vouch for is not stored, and a library's pickle does not tie a task to the campaign", async () => {
    const space = workspace({
      "loader.py": `import runpy
from flowscope import task
@task(cache=True)
def by_path(): return runpy.run_path("potential.py")["K"]`,
      "sim.py": `import types
from flowscope import task, task_context
@task(cache=True)
def half(x): return str(x / 2)
@task(cache=True)
def own_path(): return types.SimpleNamespace(folder=task_context().dir)`,
      "potential.py": "K = 1",
      "search.py": `from fractions import Fraction
from flowscope import campaign
import loader, sim
@campaign
async def search(): return [await loader.by_path(), await sim.half(Fraction(1, 3)), bool(await sim.own_path())]`,
    });
    const run = () => space.json("run", "search.py", "--python", testPython);
    await run();
    space.write("potential.py", "K = 2");
    fs.appendFileSync(space.path("search.py"), "\n");
    const { id, result } = await run();
    const { components } = await space.json("show", id);
    expect([result, components.map(({ cachedFrom }) => cachedFrom !== null)]).toEqual([
      [2, "1/6", true],
      [false, true, false],
    ]);
  });
});
