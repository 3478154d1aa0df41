import { expect, test } from "vitest";
import { columnsOf, metricColumn, sorted } from "./columns.ts";

const run = (id: string, rate: string, metrics: object): any => ({
  id,
  campaign: "c",
  status: "done",
  settings: { rate, seed: "1" },
  metrics,
  labels: { name: "", note: "", tags: [] },
});
const RUNS = [
  run("none", "0", {}),
  run("nan", "10", { loss: "NaN" }),
  run("big", "2", { loss: "Infinity" }),
  run("zero", "0.5", { loss: 0, "best value": 3 }),
  run("some", "0.5", { loss: 0.25 }),
];
const ids = (runs: any[]) => runs.map(({ id }) => id).join();

test("the columns are the settings that vary, and every metric", () => {
  const unreadable = { ...run("x", "", {}), status: "unreadable", settings: {} };
  expect(columnsOf([...RUNS, unreadable]).map(({ id }) => id)).toEqual([
    "setting.rate",
    "metric.loss",
    "metric.best value",
  ]);
});

test("a setting does not vary just because another campaign lacks it", () => {
  const other = { ...run("x", "", {}), campaign: "d", settings: { budget: "24" } };
  expect(
    columnsOf([...RUNS, other])
      .map(({ name }) => name)
      .join(),
  ).toBe("campaign,rate,loss,best value");
});

test("NaN and a missing value are never sorted first", () => {
  expect(ids(sorted(RUNS, metricColumn("loss"), false))).toBe("zero,some,big,nan,none");
  expect(ids(sorted(RUNS, metricColumn("loss"), true))).toBe("big,some,zero,nan,none");
});
