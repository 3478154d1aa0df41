// `npm test` runs a slice of this. `npm run soak` goes on until SOAK_BLOWS have been dealt, from SOAK_SEED.
import fs from "node:fs";
import { expect, test } from "vitest";
import { seeded, survive } from "./kills.ts";
import { isRunning, until, Workspace } from "./workspace.ts";

const BLOWS = Number(process.env.SOAK_BLOWS ?? 6);
const FIRST_SEED = Number(process.env.SOAK_SEED ?? 2);
const CAMPAIGN = fs.readFileSync(new URL("fixtures/random-campaign.ts", import.meta.url), "utf8");
const SIGNALS = ["SIGKILL", "SIGKILL", "SIGINT", "SIGTERM"] as const;

/** Gives the number of blows that landed. */
async function trial(seed: number) {
  const [calm, stormy] = [new Workspace({ "c.ts": CAMPAIGN }), new Workspace({ "c.ts": CAMPAIGN })];
  const start = ["run", "c.ts", "--seed", String(seed)];
  const expected = await survive(calm, start, []);
  const stride = fs.statSync(`${calm.runDir(expected.id)}/journal.jsonl`).size / 4;
  const random = seeded(seed);
  const blows = Array.from({ length: Math.min(20, BLOWS) }, () => ({
    bytes: random() ** 2 * stride,
    signal: SIGNALS[Math.floor(random() * SIGNALS.length)],
  }));
  const { id, status, result, error, executions, dealt } = await survive(stormy, start, blows);
  const where = `seed ${seed}, kept in ${stormy.dir}`;
  expect({ status, result, error }, where).toEqual({ status: "done", result: expected.result, error: null });
  // Work that replay did not know again would have run under a new uid.
  expect(new Set(executions).size, where).toBe(new Set(expected.executions).size);
  expect(
    stormy.journal(id).filter(({ t }) => t === "metric"),
    where,
  ).toHaveLength(4);
  await until(() => ![...new Set(stormy.lines("pids"))].some(isRunning));
  await Promise.all([calm.remove(), stormy.remove()]);
  return dealt;
}

test(
  `random campaigns come through ${BLOWS} kills and cancellations with the results of an undisturbed run`,
  { timeout: 120_000 + BLOWS * 20_000 },
  async () => {
    for (let seed = FIRST_SEED, dealt = 0; dealt < BLOWS; seed++) {
      dealt += await trial(seed);
      if (process.env.SOAK_BLOWS) console.log(`Seed ${seed} held, after ${dealt} blows in all.`);
    }
  },
);
