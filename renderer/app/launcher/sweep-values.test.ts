import { expect, test } from "vitest";
import { combinations, valuesIn } from "./sweep-values.ts";

test("a sweep's lists are read as they are typed, and multiply", () => {
  expect(valuesIn(" 1 ,2,, ", { type: "number" })).toEqual(["1", "2"]);
  expect(valuesIn('"a, b", "c"', { type: "string" })).toEqual(["a, b", "c"]);
  expect(valuesIn("[1, 2], [3]", { type: "json" })).toEqual(["[1,2]", "[3]"]);
  const runs = combinations({ a: "0", c: "9" }, [
    ["a", ["1", "2"]],
    ["b", ["x", "y"]],
  ]);
  expect(runs.map(({ a, b, c }) => a + b + c)).toEqual(["1x9", "1y9", "2x9", "2y9"]);
});
