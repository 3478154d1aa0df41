import { expect, test } from "vitest";
import { z } from "zod";
import { fieldsOf, type JsonSchema } from "../loading/setting-fields.ts";
import { combinations, readSettings, splitTarget } from "./setting-flags.ts";

const schema = z.object({
  grid: z.array(z.number()),
  label: z.string(),
  seed: z.int(),
  cutoff: z.number().nullable(),
  mesh: z.union([z.number(), z.string()]),
});
const info = { name: "c", file: "c.ts", settings: fieldsOf(z.toJSONSchema(schema) as JsonSchema) };
const swept = (...each: string[]) => combinations(each).map((pairs) => readSettings(info, [], pairs));

test("--each splits between lists and not inside them", () => {
  expect(swept("grid=[1,2],[3]")).toEqual([{ grid: [1, 2] }, { grid: [3] }]);
  expect(swept("label=[a], [b]")).toEqual([{ label: "[a]" }, { label: "[b]" }]);
});

test("--each refuses a setting twice, which would make the same runs again", () => {
  expect(() => swept("cutoff=1,2", "cutoff=3")).toThrow("--each names cutoff twice");
});

test("a sweep that is too large is refused before it is listed", () => {
  const each = Array.from({ length: 12 }, (_, index) => `key${index}=0,1,2,3,4,5,6,7,8,9`);
  expect(combinations(each.slice(0, 4))).toHaveLength(10_000);
  expect(() => combinations(each)).toThrow("A sweep can have 10,000 runs");
});

test("a whole number that would lose digits is refused", () => {
  expect(swept("seed=9007199254740991")).toEqual([{ seed: 2 ** 53 - 1 }]);
  expect(swept("seed=1e18,25000000000000000000000")).toEqual([{ seed: 1e18 }, { seed: 2.5e22 }]);
  for (const seed of ["12345678901234567891", "9007199254740993", "1152921504606846976"])
    expect(() => swept(`seed=${seed}`)).toThrow("digits would be lost");
});

test("a number may be null, and a number or text needs no quotes", () => {
  expect(swept("cutoff=null", "mesh=auto,4")).toEqual([
    { cutoff: null, mesh: "auto" },
    { cutoff: null, mesh: 4 },
  ]);
});

test.each([
  ["--no-failure campaign.ts --budget 3", "campaign.ts"],
  ["--table data.json --quiet graph.mjs#agent --budget 3", "graph.mjs#agent"],
  ["--quiet last --budget 3", "last"],
  ["--script other.ts campaign.ts", "campaign.ts"],
  ["--quiet 5eb5", "5eb5"],
])("the target of %s is %s", (line, target) => {
  expect(splitTarget(line.split(" "), "it")[0]).toBe(target);
});
