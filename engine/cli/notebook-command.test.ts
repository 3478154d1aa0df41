import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findPython } from "../../scripts/python.mjs";
import { isRunning, ROOT, until, workspace } from "../../test/workspace.ts";

const python = findPython();
const percent = (...cells: string[]) => cells.map((cell) => `// %%\n${cell}\n`).join("\n");

test("it stops at the first failing cell with exit 1, and leaves the notebook itself alone", async () => {
  const text = percent(
    "console.log('\\x1b[2Jone'); 1 + 1",
    "0;\nthrow new Error('two')",
    "console.log('three')",
  );
  const folder = workspace({ "a.ts": text });
  expect(await folder.flowscope("notebook", "a.ts", "--output", "out.ipynb")).toEqual({
    code: 1,
    stdout: "one\n2\n",
    stderr: "Error: two\n    at cell 2, line 2\nflowscope: a.ts: cell 2 failed.\n",
  });
  const { cells } = JSON.parse(fs.readFileSync(folder.path("out.ipynb"), "utf8"));
  expect(cells.map(({ execution_count }) => execution_count)).toEqual([1, 2, null]);
  expect(fs.readFileSync(folder.path("a.ts"), "utf8")).toBe(text);
});

test.each([
  [["none.ipynb"], "none.ipynb does not exist"],
  [["empty.ipynb"], "has no cells"],
  [["bad.ipynb"], "bad.ipynb:1:2: it is not JSON"],
  [["julia.ipynb"], "written in julia"],
  [["a.ts", "--output", "no/out.ipynb"], "cannot be written"],
  [["a.ts", "--output", "out.html"], "must end in .ipynb, .ts or .py"],
])("%j is refused with exit 2 before anything runs", async (args, message) => {
  const folder = workspace({
    "a.ts": percent("console.log('ran')"),
    "empty.ipynb": "",
    "bad.ipynb": "{,",
    "julia.ipynb": '{"nbformat": 4, "cells": [], "metadata": {"language_info": {"name": "julia"}}}',
  });
  expect(await folder.flowscope("notebook", ...args)).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ["SIGINT", 130],
  ["SIGKILL", null],
] as const)("%s leaves no kernel behind, even one that spins", async (signal, code) => {
  const { child, output, ended } = workspace({
    "a.ts": percent("console.log(process.pid); for (;;);"),
  }).start(["notebook", "a.ts"]);
  const pid = await until(() => output.stdout.trim());
  child.kill(signal);
  expect((await ended).code).toBe(code);
  await until(() => !isRunning(pid));
});

test("a terminal that hangs up does not cost the outputs so far", async () => {
  const folder = workspace({ "a.ts": percent('console.log("begun"); for (;;);') });
  const { child, output, ended } = folder.start(["notebook", "a.ts", "--output", "out.ipynb"]);
  await until(() => output.stdout);
  child.kill("SIGHUP");
  expect((await ended).code).toBe(143);
  expect(JSON.parse(folder.lines("out.ipynb").join("")).cells[0].outputs[0].text).toEqual(["begun\n"]);
});

test.skipIf(!python)(
  "what it writes is valid by Jupyter's validator, with a standard form of each output",
  async () => {
    const folder = workspace({
      "a.ts": `// %% [markdown]\n// $x$\n// %% [raw]\n// raw\n${percent(
        `import * as Plot from "@observablehq/plot";
       import { campaign, startRun } from "flowscope";
       import { display, html, image, markdown } from "flowscope/notebook";`,
        'export const slow = campaign({ name: "slow", run: () => new Promise((resolve) => setTimeout(resolve, 300)) })',
        `display(html("<b>b</b>"), markdown("*m*"), image(Uint8Array.of(1), "png"), { deep: Array(99).fill("é") }, [{ a: 1 }]);
       display(Plot.dot([{ k: "a\\u00a0& <b>" }], { x: "k", fill: "k" }).plot({ caption: "c", color: { legend: true } }));
       console.error("e");
       await startRun(slow)`,
        "null.x",
      )}`,
    });
    await folder.flowscope("notebook", "a.ts", "--output", "out.ipynb");
    const script = `
import json, sys, nbformat, xml.dom.minidom
for name in sys.argv[1:]:
    book = json.load(open(name, encoding="utf-8"))
    errors = list(nbformat.validator.iter_validate(book, version=4, version_minor=5))
    assert not errors, errors
outputs = [output for cell in nbformat.read(name, 4).cells for output in cell.get("outputs", [])]
for output in outputs:
    xml.dom.minidom.parseString(output.get("data", {}).get("image/svg+xml", "<a/>"))
print(json.dumps([min(kind for kind in o.get("data", [o.output_type]) if "flowscope" not in kind) for o in outputs]))`;
    const files = [path.join(ROOT, "examples/notebooks/substitution.ipynb"), folder.path("out.ipynb")];
    expect(JSON.parse(execFileSync(python!, ["-c", script, ...files], { encoding: "utf8" }))).toEqual([
      "text/html",
      "text/markdown",
      "image/png",
      "text/plain",
      "text/html",
      "image/svg+xml",
      "stream",
      "text/plain",
      "error",
    ]);
    // The run that no cell waited for was given the time to end.
    expect(await folder.json("runs")).toMatchObject([{ status: "done" }]);
  },
);
