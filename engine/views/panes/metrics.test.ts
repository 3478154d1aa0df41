import { expect, test } from "vitest";
import { metricSeries } from "./metrics.ts";

test("a long curve is thinned, and keeps its ends, its spikes and its gaps", () => {
  const odd = new Map<number, number | string>([
    [12_345, 99],
    [12_346, -99],
    [77_777, "NaN"],
  ]);
  const rows = Array.from({ length: 100_000 }, (_, step) => ({
    name: "loss",
    step,
    value: odd.get(step) ?? Math.sin(step),
    at: 0,
    cycle: null,
  }));
  const [{ points, byCycle }] = metricSeries(rows.reverse());
  expect(points.length).toBeLessThan(1000);
  expect(points).toEqual(expect.arrayContaining([...odd]));
  expect([points[0][0], points.at(-1)![0], byCycle]).toEqual([0, 99_999, false]);
});
