import fc from "fast-check";
import { expect, test } from "vitest";
import {
  confined,
  formatInterval,
  parseInterval,
  surroundings,
  ticks,
  wholeRun,
  zoomed,
} from "./time-scale.ts";

const stretches = fc
  .tuple(fc.integer({ min: -1e9, max: 1e9 }), fc.double({ min: -1.5, max: 9, noNaN: true }))
  .map(([from, power]): [number, number] => [from, from + 10 ** power]);

test("at any zoom the ticks are few and differently labelled, and the question covers the view", () => {
  const check = (view: [number, number]) => {
    const labels = ticks(view, 10).map(([, label]) => label);
    expect(labels.length).toBeGreaterThanOrEqual(3);
    expect(labels.length).toBeLessThanOrEqual(11);
    expect(new Set(labels).size).toBe(labels.length);
    const [from, to] = surroundings(view);
    expect(from <= view[0] && to >= view[1] && to - from < 2.6 * (view[1] - view[0])).toBe(true);
  };
  fc.assert(fc.property(stretches, check), { seed: 3, numRuns: 300 });
});

test("times are labelled in a unit that suits them", () => {
  expect(ticks([0, 7_200_000], 2).map(([, label]) => label)).toEqual(["0 h", "1 h", "2 h"]);
  expect(formatInterval([1500, 1512])).toBe("1.500 to 1.512 s");
});

test("a zoom keeps the moment under the pointer, and a view stays inside the run", () => {
  expect(zoomed([0, 100], 0.5, 0.8)).toEqual([40, 90]);
  expect([confined([80, 130], [0, 100]), confined([-50, 500], [0, 100])]).toEqual([
    [50, 100],
    [0, 100],
  ]);
});

test("a live run's scale holds still while the run grows into it", () => {
  expect([0, -5, 900, 1100, 1400].map((ms) => wholeRun(ms, true)[1])).toEqual([1000, 1000, 1000, 1500, 1500]);
});

test("a zoom in the address that makes no sense is the whole run", () => {
  expect(["-2_5", "5_2", "1_Infinity", "x", null].map(parseInterval)).toEqual([
    [-2, 5],
    null,
    null,
    null,
    null,
  ]);
});
