import { expect, test } from "vitest";
import { decades, sharedScales } from "./scales.ts";

const series = (...values: (number | string)[]) => ({
  name: "m",
  byCycle: true,
  points: values.map((value, step) => [step, value]),
});

test("both runs share axes, which NaN and the infinities do not stretch", () => {
  expect(sharedScales([series(1, "NaN", 3), series(-2, "Infinity", 0, 0, 0, 0)])).toEqual({
    x: [0, 5],
    y: [-2, 3],
    log: false,
  });
});

test("one value, or none that is finite, still has a range", () => {
  expect(sharedScales([series(0)]).y).toEqual([-1, 1]);
  expect(sharedScales([series("NaN")]).y).toEqual([0, 1]);
});

test("positive values over several decades get a logarithmic axis that covers them", () => {
  const { y, log } = sharedScales([series(1.5, 0.0034)]);
  expect(log).toBe(true);
  expect(decades(y, 5)).toEqual([0.001, 0.01, 0.1, 1, 10]);
  expect(decades(y, 2)).toEqual([0.001, 0.1, 10]);
  expect(sharedScales([series(1.5, 0)]).log).toBe(false);
});
