import { expect, test } from "vitest";
import { stateChanges } from "./typed-json.ts";

const fields = [
  { key: "radius", json: "1.21", exact: true },
  { key: "strategy", json: '"explore"', exact: true },
  { key: "loss", json: '"NaN"', exact: false },
  { key: "constructor", json: null, exact: true },
];

test("only changed keys are sent, and words need no quotes where the value is text", () => {
  const typed = { radius: " 0.6\n", strategy: "exploit", loss: '"NaN"' };
  expect(stateChanges(fields, typed)).toEqual({ radius: 0.6, strategy: "exploit" });
});

test.each([
  { radius: "0,6" },
  { radius: "" },
  { radius: "1e999" },
  { strategy: "“exploit”" },
  { loss: "Infinity" },
])("%o is refused by its key", (typed) => {
  expect(() => stateChanges(fields, typed as never)).toThrow(
    `The value of ${Object.keys(typed)[0]} is not JSON`,
  );
});
