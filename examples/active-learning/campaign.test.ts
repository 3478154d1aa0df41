import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { describeOnSlurm } from "../../engine/backends/slurm/fixtures/cluster.ts";
import { describeWithPython, testPython } from "../../test/python/interpreter.ts";
import { soakOnly } from "../../test/soak-only.ts";
import { example, until, workspace } from "../../test/workspace.ts";

const CAMPAIGN = example("active-learning");

async function killedAndResumed(on: string) {
  const space = workspace();
  const first = space.start([
    "run",
    CAMPAIGN,
    "--budget",
    "8",
    "--window",
    "2",
    "--on",
    on,
    "--python",
    testPython,
  ]);
  const id = await first.id();
  const done = () => space.journal(id).filter(({ t, state }) => t === "end" && state === "done");
  await until(() => done().length >= 2);
  first.child.kill("SIGKILL");
  await first.ended;
  const [finished, length] = [done().map(({ uid }) => uid), space.journal(id).length];

  const { status, result } = await space.json("resume", id);
  expect([status, result.samples.length + result.failed.length]).toEqual(["done", 8]);
  for (const { x, energy } of result.samples)
    expect(energy).toBeCloseTo((6 * x - 2) ** 2 * Math.sin(12 * x - 4), 9);
  const later = space.journal(id).slice(length);
  expect(later.filter(({ t, uid }) => t === "start" && finished.includes(uid))).toEqual([]);
}

describeWithPython("on this machine", () => {
  test("a new candidate starts as each ends, some fail for good, and a fork takes the same path", async () => {
    const space = workspace();
    const { id, result } = await space.json(
      "run",
      CAMPAIGN,
      "--budget",
      "16",
      "--window",
      "3",
      "--python",
      testPython,
    );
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
    expect(again.map(({ args }) => args[0])).toEqual(rows.map(({ args }) => args[0]));
    expect(again.filter(({ reused }) => reused).length).toBeGreaterThanOrEqual(13);
  });

  test("a run that is killed goes on with nothing repeated", () => killedAndResumed("local"));
});

describeOnSlurm("on Slurm", () => {
  test.sequential.skipIf(!testPython).each(["jobs", ...soakOnly("pilot")])(
    "a killed run on %s goes on with nothing repeated",
    killedAndResumed,
  );
});

test("a missing interpreter fails the run and is named", async () => {
  const { code, stderr } = await workspace().flowscope("run", CAMPAIGN, "--python", "python-nowhere");
  expect(stderr).toMatch(/The interpreter python-nowhere, from the backend's python option, .* no such file/);
  expect(code).toBe(1);
});
