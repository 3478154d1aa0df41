import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { example, workspace } from "../../test/workspace.ts";

const CAMPAIGN = example("active-learning");

test("a new candidate starts as each ends, some fail for good, and a fork takes the same path", async () => {
  const space = workspace();
  const { id, result } = await space.json("run", CAMPAIGN, "--budget", "16", "--window", "3");
  const rows = (await openRun(id, { workspace: space.dir })).components();
  const failed = rows.filter(({ state }) => state === "failed");
  expect([rows.length, result.samples.length + result.failed.length]).toEqual([16, 16]);
  expect(failed.length).toBeGreaterThan(0);
  expect(failed.map(({ attempts }) => attempts)).toEqual(result.failed.map(() => 2));
  expect(result.failed[0].reason).toContain("did not converge");
  expect(result.best.energy).toBeLessThan(-5);
  // In batches, the fourth would wait for all of the first three.
  const open = rows.map(
    ({ submitted }) => rows.filter((row) => row.submitted <= submitted && submitted < row.finished!).length,
  );
  expect(Math.max(...open)).toBe(3);
  expect(open.slice(3).filter((count) => count === 3).length).toBeGreaterThan(4);

  const fork = await space.json("fork", id, "--at", "task.000016");
  const again = (await openRun(fork.id, { workspace: space.dir })).components();
  expect(again.map(({ args }) => args[2])).toEqual(rows.map(({ args }) => args[2]));
  expect(again.filter(({ reused }) => reused).length).toBeGreaterThanOrEqual(13);
});

test("a missing interpreter fails the run and is named", async () => {
  const { code, stderr } = await workspace().flowscope("run", CAMPAIGN, "--python", "python-nowhere");
  expect(stderr).toContain('"python-nowhere" was not found on PATH');
  expect(code).toBe(1);
});
