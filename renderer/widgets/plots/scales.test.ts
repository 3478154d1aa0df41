import * as Plot from "@observablehq/plot";
import { expect, test } from "vitest";
import { numberLine } from "./axes.ts";
import { decades, isPlottable, sharedScales, tickLabels } from "./scales.ts";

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

test("values at the ends of a double's range still give an axis that can be drawn", () => {
  const values = [0, 1, 1e-300, 3e-300, 1e-310, Number.MIN_VALUE, 1e300, 9e307, Number.MAX_VALUE].flatMap(
    (x) => [x, -x],
  );
  for (const pair of values.flatMap((a) => values.map((b) => [a, b]))) {
    const scales = sharedScales([series(...pair)]);
    const line = numberLine(scales, 3);
    const drawn = Plot.scale({ y: { ...line, range: [100, 0] } });
    const places = pair.filter(isPlottable).map((value) => drawn.apply(value));
    const labels = [...drawn.domain!].map(tickLabels(scales.y).format).join();
    expect([pair, places.every((y) => y > -1 && y < 101), /NaN|Inf/.test(labels)]).toEqual([
      pair,
      true,
      false,
    ]);
  }
  expect(sharedScales([series(Number.MAX_VALUE, 3, 2)]).y).toEqual([2, 3]);
});
