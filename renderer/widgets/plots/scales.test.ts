import { expect, test } from "vitest";
import { decades, sharedScales, tickLabels } from "./scales.ts";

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

test("the ticks of a narrow range far from zero read differently, and get room", () => {
  const { format, length } = tickLabels([-1234.567911, -1234.567891]);
  expect([-1234.56791, -1234.567905].map(format)).toEqual(["-1234.56791", "-1234.567905"]);
  expect(length).toBe(12);
  expect(tickLabels([0.123456789, 0.987654321]).length).toBeLessThan(6);
  expect(sharedScales([series(0.3, 0.1 + 0.2)]).y[0]).toBe(0.15);
});
