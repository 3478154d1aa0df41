import { expect, test } from "vitest";
import { nextToStep, stopOf, stopsOf } from "./position.ts";

const paused = (step: number | null, reason = "step"): any => ({ pause: { step, cycle: 0, reason } });

test("in lockstep only the run that is behind steps, and none while one is running or asking", () => {
  const [behind, ahead] = [paused(2), paused(3)];
  expect(nextToStep([ahead, behind], "step")).toEqual([behind]);
  expect(nextToStep([ahead, behind], "cycle")).toHaveLength(2);
  expect(nextToStep([paused(null), paused(null)], "step")).toHaveLength(2);
  expect(nextToStep([behind, { pause: null }], "step")).toEqual([]);
  expect(nextToStep([behind, paused(2, "question")], "step")).toEqual([]);
});

test("the scrubber goes by steps, and by tasks where there is no graph", () => {
  const tasks = { pending: 1, running: 1, done: 3, failed: 0, cancelled: 0 };
  const byStep = stopsOf([
    { step: 3, tasks },
    { step: 7, tasks },
  ]);
  const byTask = stopsOf([{ step: null, tasks }]);
  expect([byStep.count, byStep.at(2), byTask.count, byTask.at(2)]).toEqual([8, "2", 5, "task.000003"]);
  expect([byStep.at(2), byTask.at(2)].map(stopOf)).toEqual([2, 2]);
});
