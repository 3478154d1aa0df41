import { expect, test } from "vitest";
import { matching } from "./matching.ts";

test("the oldest of many runs is found, and a list that is cut short says so", () => {
  const runs = Array.from({ length: 2000 }, (_, n) => ({
    group: "Runs",
    title: `Open seed=${n}.`,
    run() {},
  }));
  expect(matching([["Runs", runs]], "runs SEED=1999.")).toEqual([
    { group: "Runs", heading: "Runs", commands: [runs[1999]] },
  ]);
  expect(matching([["Runs", runs]], "")).toEqual([
    { group: "Runs", heading: "Runs: the first 50 of 2,000", commands: runs.slice(0, 50) },
  ]);
  expect(matching([["Runs", runs]], "cancel")).toEqual([]);
  const start = { group: "Campaign", title: "Run alloy.ts", run() {} };
  const found = matching(
    [
      ["Runs", runs],
      ["Campaign", [start]],
    ],
    "run",
  );
  expect(found.map(({ group }) => group)).toEqual(["Campaign", "Runs"]);
});
