import { expect, test } from "vitest";
import { assignmentProblems } from "../scripts/rules/assignments.mjs";
import { layerProblems } from "../scripts/rules/layers.mjs";

const LAYERS = {
  engine: [],
  "engine/low": [],
  "engine/high": ["engine/low"],
  window: ["engine/high/api.ts"],
};
const problems = (files: Record<string, string>) =>
  layerProblems(
    Object.entries(files).map(([file, text]) => ({ file, text })),
    LAYERS,
  );

test("a layer imports only what it lists, be that a type, a lazy import or from a new folder", () => {
  expect(
    problems({
      "engine/high/a.ts": 'import "../low/b.ts";',
      "window/a.ts": 'import "../engine/high/api.ts";',
    }),
  ).toEqual([]);
  for (const [file, text] of [
    ["engine/low/b.ts", 'import type { A } from "../high/a.ts";'],
    ["engine/low/b.ts", 'await import("../high/a.ts");'],
    ["engine/new/c.ts", 'export * from "../low/b.ts";'],
    ["window/a.ts", 'import "../engine/high/a.ts";'],
  ])
    expect(problems({ [file]: text })).toEqual([expect.stringContaining("layers.json does not allow")]);
});

test("folders in a circle are named, also inside one layer", () => {
  const [circle, ...rest] = problems({
    "engine/low/a.ts": 'import "./x/b.ts";',
    "engine/low/x/b.ts": 'import "../y/c.ts";',
    "engine/low/y/c.ts": 'import "../other.ts";',
  });
  expect(circle).toContain("engine/low/y/c.ts imports engine/low/other.ts");
  expect(rest).toEqual([]);
});

test("an assignment is a statement of its own", () => {
  const count = (text: string) => assignmentProblems({ file: "a.ts", text }).length;
  expect(count("a = 1; ({ b } = c); for (i = 0; i < 2; i += 1) d ??= i;")).toBe(0);
  expect(count("f((a = 1)); g(() => (b ||= 2)); while ((c = next())); for (; (d = e); );")).toBe(4);
});
