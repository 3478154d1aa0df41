import { afterAll, describe, expect, test } from "vitest";
import { isRunning } from "../../test/workspace.ts";
import { openWorkspace } from "./fixtures/open-notebook.ts";

const { open, folder } = openWorkspace(
  {
    "sub/book.ipynb": "",
    "sub/near.ts": "export const near: number = 1;\nexport function fail() {\n  throw new Error('near');\n}",
    "sub/.env": "NOTEBOOK_TEST=from-env",
    "sub/node_modules/pack/package.json": '{ "name": "pack", "main": "index.js" }',
    "sub/node_modules/pack/index.js": "exports.packed = 5;",
  },
  afterAll,
);
const book = await open("sub/book.ipynb");
const value = async (source: string) => {
  const result = await book.run(source);
  return result.error ?? result.value;
};
const position = (id: string) => book.known.order.indexOf(id) + 1;

describe("variables", () => {
  test("last from cell to cell, whatever declares them", async () => {
    await book.run(`const { a, b: [c] } = await Promise.resolve({ a: 1, b: [2] })
      let n = 3; var v = 4
      function f(): number { return n }
      class K { k = 5 }
      enum E { Six = 6 }
      interface Unseen { x: number }`);
    expect(await value("n += 10; [a, c, f(), v, new K().k, E.Six, { a }]")).toBe(
      "[ 1, 2, 13, 4, 5, 6, { a: 1 } ]",
    );
    expect(await value("{ a, c }")).toBe("{ a: 1, c: 2 }");
    expect(await value("a = 2")).toMatch(/a is a constant/);
    expect(book.variables).toContainEqual(
      expect.objectContaining({ name: "n", type: "number", preview: "13" }),
    );
  });

  test("const, class and import can be declared again, and the new value wins", async () => {
    const { id } = await book.run('import { sep as thing } from "node:path"; const x = 1; class C { v = 1 }');
    await book.run("const later = () => [x, new C().v, thing, notYet]");
    await book.rerun(
      id,
      'import { delimiter as thing } from "node:path"; const x = "two"; class C { v = 2 }',
    );
    await book.run("const notYet = true");
    expect(await value("later()")).toBe("[ 'two', 2, ':', true ]");
  });

  test("a function sees its own cell's constant as a later cell declares it, or its module cell is marked", async () => {
    await book.run(`const rate = 1, short = () => ({ rate }); let calls = 0;
      class Early { static made = new Early(); own = 0 }
      function rated(shadow = (rate) => rate) { calls++; return [rate, short().rate, shadow(0)] }`);
    const redefined = await book.run("const rate = 2; let calls = 10");
    const call = await book.run("[...rated(), calls]");
    expect(call.error ?? call.value).toBe("[ 2, 2, 0, 11 ]");
    const indirect = await book.run("rated()");
    await book.write(redefined.id, "const rate = 3");
    expect(book.cell(indirect.id).outdated).toBe("stale");

    const module = await book.run("export const gain = 1; export const gained = () => gain");
    await book.run("export const gain = 2");
    const user = await book.run("gained()");
    expect([module, user].map(({ id }) => book.cell(id).outdated)).toEqual(["stale", "stale"]);
  });

  test("a function's text still runs by itself", async () => {
    expect(await value("(0, eval)(String((n: number) => n + 1))(1)")).toBe("2");
  });

  test("may hide a global without harming the kernel", async () => {
    await book.run("const setImmediate = 1, URL = 2");
    expect(await value("[setImmediate + URL, typeof globalThis.URL, typeof missing]")).toBe(
      "[ 3, 'function', 'undefined' ]",
    );
  });

  test("those set before a failure are kept, and the others keep their old values", async () => {
    const { id } = await book.run("const early = 1\nconst late = 1");
    await book.rerun(id, "const early = 2\nJSON.parse('{')\nconst late = 2");
    expect(await value("[early, late]")).toBe("[ 2, 1 ]");
  });

  test("a cell is stale when what it read is edited, run again or removed, and is never run for that", async () => {
    const cells = [];
    for (const source of ["const s1 = 1", "const s2 = s1 + 1", "s2", "((s1) => ({ s2: s1 }).s2)(0)"])
      cells.push((await book.run(source)).id);
    const marks = () => cells.map((id) => book.cell(id)?.outdated);
    await book.write(cells[0], "const s1 = 5");
    expect(marks()).toEqual(["edited", "stale", "stale", null]);
    await book.write(cells[0], "const s1 = 1");
    expect(marks()).toEqual([null, null, null, null]);
    await book.rerun(cells[0], "const s1 = 5");
    await book.rerun(cells[1]);
    expect(marks()).toEqual([null, null, "stale", null]);
    expect(book.result(cells[2]).value).toBe("2");
    await book.act({ t: "remove", id: cells[0] });
    expect(marks()).toEqual([undefined, "stale", "stale", null]);
  });
});

describe("imports", () => {
  test("reach files and packages from the notebook's folder, and see an edit when run again", async () => {
    const { id, value: first } = await book.run(`import { near, type Nothing, AlsoAType } from "./near.js"
      import { packed } from "pack";
      [near, packed, (await import("./near.ts")).near, import.meta.dirname === process.cwd(), process.env.NOTEBOOK_TEST]`);
    expect(first).toBe("[ 1, 5, 1, true, 'from-env' ]");
    folder.write(
      "sub/near.ts",
      "export const near = 2;\nexport function fail() {\n  throw new Error('near');\n}",
    );
    expect((await book.rerun(id)).value).toBe("[ 2, 5, 2, true, 'from-env' ]");
    expect(await value("AlsoAType")).toMatch('"./near.js" has no export named "AlsoAType"');
  });

  test("one that failed works once what it missed is there", async () => {
    folder.write("sub/outer.ts", 'export { inner } from "./inner.ts";');
    const { id, error } = await book.run('import { inner } from "./outer.ts"; inner');
    expect(error).toMatch(/outer\.ts:1: "\.\/inner\.ts" cannot be found/);
    folder.write("sub/inner.ts", "export const inner = 7;");
    expect((await book.rerun(id)).value).toBe("7");
    expect(await value('import "absent"')).toMatch("npm install absent");
  });
});

test.each([
  ["type T = {\n  a: 1 };\n\nnowhere + 1", "ReferenceError: nowhere is not defined", 4],
  ["const ok = 1;\nconst = 2", "SyntaxError", 2],
  ["let twice;\n\nlet twice;", "SyntaxError: Identifier 'twice' has already been declared", 3],
  ['import fs from "node:fs/promises";\nawait fs.readFile("none")', "ENOENT", 2],
  ['import { fail } from "./near.ts";\nfail()', "Error: near\n    at sub/near.ts:3", 2],
  ["const obj = { v: 1 };\n\n(x as any).nothing()", "TypeError: x.nothing is not a function", 3],
  ["export const boom = 1;\nthrow new RangeError('top')", "RangeError: top", 2],
])("an error points at the cell's line: %j", async (source, message, line) => {
  const { id, error } = await book.run(source);
  expect(error).toContain(message);
  expect(error).toContain(`at cell ${position(id)}, line ${line}`);
});

test("a stack that the cell prints or shows has the cell's own lines", async () => {
  const { id, printed, value } = await book.run(
    "type T = 1;\n\n\n\nconst made = new Error(); console.log(made); made",
  );
  for (const text of [printed, value]) expect(text).toContain(`at cell ${position(id)}, line 5`);
});

test("a failure drops the cells that were queued behind it", async () => {
  const ids = [await book.add("throw 5"), await book.add("'ran'")];
  await book.act({ t: "run", ids });
  await book.idle();
  expect(ids.map((id) => book.result(id).error ?? book.cell(id).count)).toEqual(["Thrown: 5", null]);
});

describe("outputs", () => {
  test("what a cell prints later, also through a program, goes to that cell", async () => {
    const { id } = await book.run(`import { execSync } from "node:child_process";
      const gate = {}; gate.promise = new Promise((resolve) => (gate.resolve = resolve));
      void gate.promise.then(() => { console.error("late"); throw new Error("stray") });
      execSync("echo child", { stdio: "inherit" })`);
    await book.until(() => book.result(id).printed.includes("child"));
    expect((await book.run("gate.resolve()")).outputs).toEqual([]);
    expect(book.result(id)).toMatchObject({
      printed: "child\nlate\n",
      error: expect.stringContaining("stray"),
    });
  });

  test("a flood is bounded, says so, and keeps its start, its end and the result", async () => {
    const { printed, value } = await book.run(
      "for (let i = 0; i < 5000; i++) console.log(String(i).padEnd(99, '.'));\n'end'",
    );
    expect(printed.length).toBeLessThan(206_000);
    expect(printed).toMatch(/^0\.+\n[^]*Too much output: 295,000 characters are left out[^]*\n4999\.+\n$/);
    expect(value).toBe("'end'");
    const rich = await book.run(`import { display, html } from "flowscope/notebook";
      display(html("x".repeat(21 * 2 ** 20)));
      for (let i = 0; i < 600; i++) display(i)`);
    expect(rich.outputs).toHaveLength(501);
    expect(rich.printed).toMatch(/one of 22 MB is left out[^]*101 outputs are left out/);
  });

  test("rows are a table in which missing, NaN and zero differ, and text stays text", async () => {
    const { data } = await book.run('[{ a: 0, b: "<b>" }, { a: NaN }]');
    expect(data["application/vnd.flowscope.table+json"]).toEqual({
      columns: ["a", "b"],
      rows: [
        [0, "<b>"],
        [["NaN"], null],
      ],
      total: 2,
    });
    expect(data["text/html"]).not.toContain("<b>");
  });

  test("a large or circular object is a bounded tree, and its getters are not called", async () => {
    const { data, printed } =
      await book.run(`const loop: any = { big: new Float64Array(1e6), get costly() { console.log("called") } };
      loop.self = loop; loop`);
    const tree = data["application/vnd.flowscope.tree+json"];
    expect(tree.children.map(({ key }) => key)).toEqual(["big", "self"]);
    expect(tree.children[0].more).toBe(1e6 - 100);
    expect(printed).toBe("");
  });

  test("a chart is one picture with its title and legends", async () => {
    const { data } = await book.run(`import * as Plot from "@observablehq/plot";
      Plot.raster([0, 1, 2, 3], { width: 2, height: 2 }).plot({ title: "a < b", color: { legend: true } })`);
    const svg = data["image/svg+xml"];
    expect(svg).toMatch(/^<svg xmlns=[^]*a &#60; b/);
    expect(svg.match(/data:image\/png;base64,iVBOR/g)).toHaveLength(2);
  });
});

describe("an interrupt", () => {
  const interrupt = async (source: string) => {
    const ids = [await book.add(`console.log("began");\n${source}`), await book.add("'queued'")];
    await book.act({ t: "run", ids });
    await book.until(() => book.result(ids[0]).printed);
    await book.act({ t: "interrupt" });
    await book.idle();
    expect(book.cell(ids[1]).count).toBeNull();
    return book.result(ids[0]);
  };

  test.each([
    "await new Promise(() => {})",
    "while (true) {}",
    "function fib(n: number): number { return n < 2 ? n : fib(n - 1) + fib(n - 2) }\nfib(60)",
    "const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));\nfib(60)",
    "await 1; for (;;) try { while (true); } catch {}",
    "while (true) await 1",
    "for (;;) await new Promise((resolve) => setTimeout(resolve, 1e6)).catch(() => {})",
  ])("stops %j, drops the queue and keeps the variables", async (source) => {
    await book.run("const precious = 42");
    expect((await interrupt(source)).error).toMatch(/^Interrupted/);
    expect(await value("precious")).toBe("42");
  });

  test("runs finally, and the rest of the cell never runs", async () => {
    await interrupt(`const steps = []; let release;
      try { await new Promise((resolve) => (release = resolve)); steps.push("after") } finally { steps.push("finally") }`);
    expect(await value("release(); await new Promise((resolve) => setTimeout(resolve)); steps")).toBe(
      "[ 'finally' ]",
    );
  });

  test("lets a finally call the cell's functions", async () => {
    await interrupt(`let tidied = false; const tidy = () => { tidied = true };
      const deep = (n) => (n < 2 ? n : deep(n - 1) + deep(n - 2));
      try { deep(60) } finally { tidy() }`);
    expect(await value("tidied")).toBe("true");
  });

  test("says when the kernel is stuck outside the cell's own code, and leaves the restart to the user", async () => {
    const id = await book.add(`import { execSync } from "node:child_process";
      console.log("began"); execSync("until test -e gate; do sleep 0.2; done")`);
    await book.act({ t: "run", ids: [id] });
    await book.until(() => book.result(id).printed);
    await book.act({ t: "interrupt" });
    await book.until(() => book.status.notice);
    expect(book.status).toMatchObject({ kernel: "busy", notice: expect.stringContaining("press Restart") });
    folder.write("sub/gate", "");
    await book.idle();
    expect([await value("precious"), book.status.notice]).toEqual(["42", null]);
  });
});

test("a kernel that exits is reported, takes its programs with it, and the next cell starts another", async () => {
  const { printed, error } = await book.run(`import { spawn } from "node:child_process";
    console.log(spawn("sleep", ["600"]).pid); process.exit(3)`);
  expect(error).toMatch("The kernel exited with code 3");
  await expect.poll(() => isRunning(printed.trim()), { timeout: 60_000 }).toBe(false);
  await book.run("const before = 1");
  const id = await book.add("typeof before");
  await book.act({ t: "restart" }, { t: "run", ids: [id] });
  await book.idle();
  expect([book.result(id).value, book.cell(id).count, book.status.notice]).toEqual(["'undefined'", 1, null]);
});
