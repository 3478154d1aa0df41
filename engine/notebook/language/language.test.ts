import { afterAll, expect, test } from "vitest";
import { openWorkspace } from "../fixtures/open-notebook.ts";

const CELLS = [
  'import { task, type Future } from "flowscope";\nimport { z } from "zod";\nimport { near } from "./near.ts";',
  "const x = 1;\nlet count = 0;\nclass Box { size = near }\ninterface Point { r: number }",
  'const x = "again";\nclass Box { label = "" }\nconst useLater = () => later;',
  '/** Doubles it. */\nexport const double = task({ name: "double" }, (n: number) => 2 * n);',
  "count++;\nconst later: Future<number> = double(await double(1));\nconst p: Point = { r: x.length };\n[new Box().label, z.string(), process.pid];",
  "{ x, count }",
];
const { host, open } = openWorkspace(
  { "a.ts": CELLS.map((source) => `// %%\n${source}\n`).join(""), "near.ts": "export const near = 1;" },
  afterAll,
);
const ids = (await open("a.ts")).known.order;
const code = (text: string, position = 5) => ({ file: "a.ts", cell: ids[position], text });
const problems = async (subject) =>
  (await host.diagnostics(subject)).map(({ from, to, message }) => [subject.text.slice(from, to), message]);

test("cells that declare a name again, or use each other's, have no false error", async () => {
  for (const [position, text] of CELLS.entries()) expect(await problems(code(text, position))).toEqual([]);
});

test("real errors are found across cells, through our API, and in a source file", async () => {
  expect(await problems(code("double(x);\nnew Box().size"))).toEqual([
    ["x", expect.stringContaining("not assignable to parameter of type")],
    ["size", "Property 'size' does not exist on type 'Box'."],
  ]);
  expect(await problems(code("export const leans = (p: Point) => count"))).toEqual([
    ["count", expect.stringContaining("Put export before")],
  ]);
  const file = { file: "near.ts", cell: null, text: 'import { metric } from "flowscope";\nmetric(1, 2);' };
  expect(await problems(file)).toEqual([["1", expect.stringContaining("'number' is not assignable")]]);
});

test("completion offers other cells' names, and members", async () => {
  const labels = async (text: string) =>
    (await host.completions(code(text), text.length)).map(({ label }) => label);
  expect(await labels("dou")).toEqual(expect.arrayContaining(["double", "count", "Math"]));
  expect((await labels("double(1).")).sort()).toEqual(["cancel", "catch", "finally", "state", "then", "uid"]);
  expect(await labels("// dou")).toEqual([]);
});

test("a name is explained by its type and its comment", async () => {
  const explained = { signature: "const double: Task<[n: number], number>", documentation: "Doubles it." };
  expect(await host.explain(code("1 + double"), 6, null)).toEqual({ from: 4, to: 10, ...explained });
  expect(await host.explain(code("dou"), 3, "double")).toMatchObject(explained);
});
