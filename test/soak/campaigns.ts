// Trials of the random campaign: as it is, and under a limit that is raised whenever the run pauses at it.
import { expect } from "vitest";
import { expectedCampaign, type Shape } from "./expected.ts";
import { checkCalls } from "./log.ts";
import type { Trial } from "./trial.ts";

const LINES_PER_KILL = 14;

export async function campaignTrial(trial: Trial, shape: Shape): Promise<void> {
  let outcome = await trial.disturb(trial.run("campaign", { seed: trial.seed, shape }), LINES_PER_KILL);
  while (outcome?.status !== "done") outcome = await trial.disturb(["resume", trial.id!], LINES_PER_KILL);
  checkEnd(trial, shape, outcome);
}

export async function limitsTrial(trial: Trial): Promise<void> {
  let limit = trial.random.between(5, 40);
  let args = trial.run("campaign", { seed: trial.seed, shape: "tree", limit: `tasks=${limit}` });
  for (;;) {
    const outcome = await trial.disturb(args, LINES_PER_KILL);
    const journal = trial.home.journal(trial.id!);
    // Only the tasks that other tasks start may pass the limit.
    const own = trial.log().filter(({ event, call }) => event === "ran" && !call.startsWith("nested:"));
    expect(new Set(own.map(({ call }) => call)).size, "tasks under the limit").toBeLessThanOrEqual(limit);
    if (outcome?.status === "done") return checkEnd(trial, "tree", outcome);
    if (outcome?.status === "paused") {
      expect(tasksStarted(journal), "tasks at a pause").toBeGreaterThanOrEqual(limit);
      limit += trial.random.between(10, 70);
    }
    // Once a run has recorded a limit, it must keep it unasked.
    const kept = journal.some(({ t, given }) => t === "limits" && given.tasks === limit);
    args = ["resume", trial.id!, ...(kept ? [] : ["--limit", `tasks=${limit}`])];
  }
}

/** A task that failed counts again when it runs again, and one that was only cut short does not. */
function tasksStarted(journal: any[]): number {
  const counted = new Set<string>();
  let count = 0;
  for (const { t, uid, state } of journal) {
    if (t === "end" && state === "failed") counted.delete(uid);
    if (t !== "start" || !uid.startsWith("task.") || counted.has(uid)) continue;
    counted.add(uid);
    count++;
  }
  return count;
}

function checkEnd(trial: Trial, shape: Shape, outcome: any): void {
  const { result, metrics, calls } = expectedCampaign(trial.seed, shape);
  expect(outcome.result, "the result").toEqual(result);
  checkCalls(trial.log(), calls);
  const points = trial.home.journal(trial.id!).filter(({ t }) => t === "metric");
  expect(
    points.map(({ value }) => value),
    "the metric",
  ).toEqual(metrics);
}
