import { expect, test } from "vitest";
import { sortRows } from "./sort-rows.ts";

const sorted = (values: any[], direction: 1 | -1) =>
  sortRows(values.length, (row) => values[row], direction).flatMap((row) => values[row]);

test("NaN and missing values sort last in both directions", () => {
  const values = [null, 10, ["NaN"], ["-Infinity"], NaN, 9, "b", ["11n"]];
  expect(sorted(values, 1)).toEqual(["-Infinity", 9, 10, "11n", "b", "NaN", NaN, null]);
  expect(sorted(values, -1)).toEqual(["11n", 10, 9, "-Infinity", "b", "NaN", NaN, null]);
});

test("integers that one double stands for keep their order", () => {
  expect(sorted([["9007199254740993"], ["9007199254740992"]], 1)).toEqual([
    "9007199254740992",
    "9007199254740993",
  ]);
});
