// `npm test` runs a slice of this. `npm run soak` goes on until SOAK_KILLS kills have been sent, from SOAK_SEED.
import fs from "node:fs";
import { expect, test } from "vitest";
import { seeded, runWithKills } from "./kills.ts";
import { isRunning, until, Workspace } from "./workspace.ts";

const KILLS = Number(process.env.SOAK_KILLS ?? 4);
const FIRST_SEED = Number(process.env.SOAK_SEED ?? 2);
const CAMPAIGN = fs.readFileSync(new URL("fixtures/random-campaign.ts", import.meta.url), "utf8");
const SIGNALS = ["SIGKILL", "SIGKILL", "SIGINT", "SIGTERM"] as const;

/** Gives the number of kills that reached a live run. */
async function trial(seed: number) {
  const [undisturbed, disturbed] = [new Workspace({ "c.ts": CAMPAIGN }), new Workspace({ "c.ts": CAMPAIGN })];
  const start = ["run", "c.ts", "--seed", String(seed)];
  const expected = await runWithKills(undisturbed, start, []);
  const stride = fs.statSync(`${undisturbed.runDir(expected.id)}/journal.jsonl`).size / 4;
  const random = seeded(seed);
  const kills = Array.from({ length: Math.min(20, KILLS) }, () => ({
    bytes: random() ** 2 * stride,
    signal: SIGNALS[Math.floor(random() * SIGNALS.length)],
  }));
  const { id, status, result, error, executions, killed } = await runWithKills(disturbed, start, kills);
  const where = `seed ${seed}, kept in ${disturbed.dir}`;
  expect({ status, result, error }, where).toEqual({ status: "done", result: expected.result, error: null });
  // Work that replay did not know again would have run under a new uid.
  expect(new Set(executions).size, where).toBe(new Set(expected.executions).size);
  expect(
    disturbed.journal(id).filter(({ t }) => t === "metric"),
    where,
  ).toHaveLength(4);
  await until(() => ![...new Set(disturbed.lines("pids"))].some(isRunning));
  await Promise.all([undisturbed.remove(), disturbed.remove()]);
  return killed;
}

test(
  `random campaigns come through ${KILLS} kills and cancellations with the results of an undisturbed run`,
  { timeout: 120_000 + KILLS * 20_000 },
  async () => {
    for (let seed = FIRST_SEED, killed = 0; killed < KILLS; seed++) {
      killed += await trial(seed);
      if (process.env.SOAK_KILLS) console.log(`Seed ${seed} held, after ${killed} kills in all.`);
    }
  },
);
