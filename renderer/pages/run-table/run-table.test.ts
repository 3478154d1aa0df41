import { expect, test } from "vitest";
import { columnsOf, metricColumn, sorted } from "./columns.ts";
import { filterRuns } from "./filter.ts";

const run = (id: string, rate: string, metrics: object, tags: string[] = []): any => ({
  id,
  campaign: "c",
  status: "done",
  settings: { rate, seed: "1" },
  metrics,
  labels: { name: "", note: "", tags },
});
const RUNS = [
  run("none", "0", {}),
  run("nan", "10", { loss: "NaN" }),
  run("big", "2", { loss: "Infinity" }, ["Old Data"]),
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
  expect(ids(filterRuns([...RUNS, other], "campaign=d").runs)).toBe("x");
});

test("NaN and a missing value are never sorted first", () => {
  expect(ids(sorted(RUNS, metricColumn("loss"), false))).toBe("zero,some,big,nan,none");
  expect(ids(sorted(RUNS, metricColumn("loss"), true))).toBe("big,some,zero,nan,none");
});

test.each([
  ["loss<0.3", "zero,some"],
  ["  loss  <=  0 ", "zero"],
  ["rate = .5 loss > 0", "some"],
  ["rate>=2", "nan,big"],
  ["loss=nan", "nan"],
  ["rate!=0.5", "none,nan,big"],
  ['"best value" > 1', "zero"],
  ['"old data"', "big"],
])("the filter %s keeps %s", (text, kept) => {
  expect(ids(filterRuns(RUNS, text).runs)).toBe(kept);
});

test("a filter that cannot be meant says why", () => {
  expect(filterRuns(RUNS, "constructor<1").problem).toBe(
    'No run has a setting or a metric named "constructor".',
  );
  expect(filterRuns(RUNS, "loss<0,5").problem).toContain("needs a number");
});
