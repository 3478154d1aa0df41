import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { until, workspace, type Workspace } from "../workspace.ts";
import { describeWithPython, testPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";

/** A virtual environment with nothing in it. Gives its interpreter. */
function environment(space: Workspace, name: string) {
  execFileSync(testPython, ["-m", "venv", "--without-pip", space.path(name)]);
  return space.path(name, "bin/python");
}

const NO_CHOICE = { FLOWSCOPE_PYTHON: "", VIRTUAL_ENV: "", CONDA_PREFIX: "" };
const WHICH = { "sim.py": "import sys\ndef which(_=0): return sys.executable" };

describeWithPython("Python's provenance", () => {
  test("an edit in mid-run changes no later worker, and a resume uses it and names it", async () => {
    const { space, start } = lab({
      backends: "{ first: processes({ workers: 1 }), second: inline() }",
      run: `
        const early = await py("energy")(1);
        fs.writeFileSync("half", "yes");
        await raised("go");
        const late = await py("energy", { backend: "second", resources: { cpus: 2 } })(2, true);
        if (!fs.existsSync("mended")) await py("fail")();
        return [early, late, await py("energy")(3)];`,
      files: {
        "sim.py": python`
          import importlib
          from units import SCALE
          def energy(x, lazily=False):
              if lazily:
                  import lazy
                  x += lazy.SHIFT
              return x * SCALE * importlib.import_module("plug" + "in").FACTOR
          def fail():
              raise ValueError(__file__)`,
        "units.py": "SCALE = 1",
        "lazy.py": "SHIFT = 0",
        "plugin.py": "FACTOR = 1",
        "unused.py": "",
      },
    });
    const run = start("--json");
    await until(() => space.lines("half").length > 0);
    const source = fs.readFileSync(space.path("sim.py"), "utf8");
    space.write("units.py", "SCALE = 1000");
    space.write("lazy.py", "SHIFT = 5");
    space.write("unused.py", "x = 1");
    space.write("sim.py", "broken (");
    space.delete("plugin.py");
    space.write("go");
    const { id, error } = JSON.parse((await run.ended).stdout);
    expect(error).toMatchObject({
      message: space.path("sim.py"),
      source: { file: space.path("sim.py"), line: 9 },
    });
    expect(error.stack).toContain("raise ValueError(__file__)");

    space.write("sim.py", source);
    space.write("plugin.py", "FACTOR = 2");
    space.write("mended");
    const { stdout, stderr } = await space.flowscope("resume", id);
    const named = /^Changed since it last ran: (.*)$/m.exec(stderr)![1].split(", ");
    expect(named.toSorted()).toEqual(["lazy.py", "plugin.py", "units.py"]);
    expect(JSON.parse(stdout)).toEqual([1, 2, 6000]);
  });

  test("the interpreter is the first that is named, or else found", async () => {
    const { space } = lab({
      backends: `{ compute: processes({ workers: 1, python: process.env.OPTION }) }`,
      run: `return py("which")();`,
      files: WHICH,
    });
    const chosen = async (env: Record<string, string>, ...flags: string[]) =>
      JSON.parse(
        (await space.start(["run", "campaign.ts", ...flags], { ...NO_CHOICE, ...env }).ended).stdout,
      );
    const [path, own, conda, active, variable, flag, option] = [
      "path",
      ".venv",
      "conda",
      "active",
      "variable",
      "flag",
      "option",
    ].map((name) => environment(space, `${name}.new`).replace(".new", ""));
    for (const name of ["path", "conda", "active", "variable", "flag", "option"])
      fs.renameSync(space.path(`${name}.new`), space.path(name));
    const env: Record<string, string> = { PATH: `${space.path("path/bin")}:${process.env.PATH}` };
    expect(await chosen(env)).toBe(`${path}3`);
    fs.renameSync(space.path(".venv.new"), space.path(".venv"));
    expect(await chosen(env)).toBe(own);
    expect(await chosen(Object.assign(env, { CONDA_PREFIX: space.path("conda") }))).toBe(conda);
    expect(await chosen(Object.assign(env, { VIRTUAL_ENV: space.path("active") }))).toBe(active);
    expect(await chosen(Object.assign(env, { FLOWSCOPE_PYTHON: variable }))).toBe(variable);
    expect(await chosen(env, "--python", "flag")).toBe(flag);
    expect(await chosen({ ...env, OPTION: "option/bin/python" }, "--python", "flag")).toBe(option);
  });

  test("a resume and a fork use the recorded interpreter unless told, and name what has changed in it", async () => {
    const { space } = lab({
      run: `await py("which")(); return py("which")(fs.readFileSync("round", "utf8"));`,
      files: { ...WHICH, round: "1" },
    });
    const [first, other] = [environment(space, "first"), environment(space, "other")];
    const packages = execFileSync(first, [
      "-c",
      "import site; print(site.getsitepackages()[0], end='')",
    ]).toString();
    fs.mkdirSync(`${packages}/my_solver-1.0.dist-info`);
    const run = space.start(["run", "campaign.ts"], { ...NO_CHOICE, VIRTUAL_ENV: space.path("first") });
    await run.ended;
    const id = await run.id();
    expect((await space.json("show", id)).provenance).toMatchObject({
      sources: { "sim.py": expect.stringMatching(/^[0-9a-f]{64}$/) },
      interpreters: [
        { path: first, version: expect.stringMatching(/^3\./), packages: { "my-solver": "1.0" } },
      ],
    });

    const again = (...words: string[]) => {
      space.write("round", crypto.randomUUID());
      return space.start(words, { ...NO_CHOICE, VIRTUAL_ENV: space.path("other") }).ended;
    };
    fs.renameSync(`${packages}/my_solver-1.0.dist-info`, `${packages}/my_solver-2.0.dist-info`);
    for (const words of [
      ["fork", id, "--at", "task.000002"],
      ["resume", id],
    ]) {
      const { stdout, stderr } = await again(...words);
      expect(JSON.parse(stdout)).toBe(first);
      expect(stderr).toContain("Changed since it last ran: my-solver (1.0 → 2.0)\n");
    }
    const told = await again("resume", id, "--python", other);
    expect(JSON.parse(told.stdout)).toBe(other);
    expect(told.stderr).toMatch(
      /Changed since it last ran: Python \(.*first.* → .*other.*\), my-solver \(2.0 → removed\)/,
    );
    expect((await again("resume", id)).stderr).not.toContain("Changed since");
  });

  test("a notebook's cell gets a file as it is now", async () => {
    const call = 'console.log(await pythonTask({ name: "unit" }, "./sim.py:unit")());';
    const cells = [
      'import fs from "node:fs"; import { pythonTask } from "flowscope";',
      call,
      `fs.writeFileSync("sim.py", "def unit(): return 'meV'");`,
      call,
    ];
    const space = workspace({
      "sim.py": "def unit(): return 'eV'",
      "notes.ts": cells.map((cell) => `// %%\n${cell}\n`).join(""),
    });
    const { stdout, stderr } = await space.start(["notebook", "notes.ts"], { FLOWSCOPE_PYTHON: testPython })
      .ended;
    expect(stdout + stderr).toMatch(/^eV$[^]*^meV$/m);
  });

  test("a resume names an edit to a library outside the workspace", async () => {
    const library = workspace({ "units.py": "SCALE = 1" });
    const { space, outcome } = lab({
      run: `return py("scale")();`,
      files: {
        "sim.py": `import sys\nsys.path.append("${library.dir}")\nimport units\ndef scale(): return units.SCALE`,
      },
    });
    const { id } = await outcome();
    library.write("units.py", "SCALE = 1000");
    expect((await space.flowscope("resume", id)).stderr).toMatch(
      /Changed since it last ran: \.\.\/.*units\.py\n/,
    );
  });

  test("a campaign with no Python needs none, and records none", async () => {
    const { space } = lab({
      top: `const one = task({ name: "one" }, () => 1);`,
      run: "return one();",
      files: {},
    });
    const run = space.start(["run", "campaign.ts"], { ...NO_CHOICE, PATH: "/nowhere" });
    expect(await run.ended).toMatchObject({ code: 0, stdout: "1\n" });
    expect((await space.json("show", await run.id())).provenance).not.toHaveProperty("python");
  });
});
