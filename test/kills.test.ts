import fs from "node:fs";
import { expect, test } from "vitest";
import { seeded, runWithKills } from "./kills.ts";
import { PUBLISHED } from "./published.ts";
import { source } from "./sources.ts";
import { soakOnly } from "./soak-only.ts";
import { example, workspace } from "./workspace.ts";

const kills = (seed: number, count: number, mostBytes: number) => {
  const random = seeded(seed);
  return Array.from({ length: count }, () => ({ bytes: random() * mostBytes, signal: "SIGKILL" as const }));
};

test.each<[number, string]>([[1, "flowgentic"], ...soakOnly<[number, string]>([2, "direct"])])(
  "the demo, killed again and again, gives the published result (seed %i, %s)",
  async (seed, integration) => {
    const home = workspace();
    const demo = example("ai-hpc-coupling", "");
    fs.cpSync(demo, home.dir, { recursive: true, filter: (file) => !file.includes(".flowscope") });
    const counting = `(await import("node:fs")).appendFileSync(${JSON.stringify(home.path("log"))}, taskContext().uid + "\\n");`;
    const tasks = fs.readFileSync(home.path("tasks.ts"), "utf8");
    home.write("tasks.ts", tasks.replace("const { attempt, signal } = taskContext();", `$& ${counting}`));

    const start = ["run", "campaign.ts", "--integration", integration, "--pace", "0.3"];
    const { result, killed, executions } = await runWithKills(home, start, kills(seed, 6, 36_000));
    expect(result).toMatchObject(PUBLISHED);
    expect(result.execution.events).toHaveLength(45);
    expect(new Set(executions).size).toBe(20);
    expect(killed).toBeGreaterThanOrEqual(3);
  },
);

const SLIDING_WINDOW = source(`
const evaluate = task({ name: "evaluate" }, async (n: number, x: number) => {
  log(taskContext().uid);
  await sleep(Math.random() * 6);
  if (n % 17 === 3) throw new Error("diverged");
  return (x - 0.3) ** 2;
});
export default campaign({
  name: "window",
  backends: { compute: threads({ workers: 4 }) },
  async run() {
    const flying = new Map();
    let [next, failed, seen, best] = [0, 0, 0, { x: 0, value: Infinity }];
    while (next < 500 || flying.size > 0) {
      while (next < 500 && flying.size < 8) {
        // Each candidate depends on the order in which all earlier ones ended.
        const [n, x] = [next++, best.x + Math.sin(seen + next) / 10];
        flying.set(n, evaluate(n, x).then((value) => ({ n, x, value }), () => ({ n })));
      }
      const ended = await Promise.race(flying.values());
      flying.delete(ended.n);
      seen = (seen * 31 + ended.n) % 1009;
      if (ended.value === undefined) failed++;
      else if (ended.value < best.value) best = ended;
    }
    return { failed, best: best.x };
  },
});`);

test("a race of 500 candidates takes the same path after each kill", async () => {
  const home = workspace({ "c.ts": SLIDING_WINDOW });
  const { id, result, killed, executions } = await runWithKills(home, ["run", "c.ts"], kills(3, 8, 35_000));
  expect(result).toEqual({ failed: 30, best: expect.closeTo(0.3, 1) });
  expect(killed).toBeGreaterThanOrEqual(3);
  // A replay that strayed would have asked for other candidates, under new uids.
  expect(new Set(executions).size).toBe(500);
  expect(executions.length).toBeLessThanOrEqual(500 + 8 * killed);
  expect((await home.json("show", id)).unclaimed).toEqual([]);
});
