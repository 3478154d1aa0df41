import { expect, test } from "vitest";
import { listRuns } from "flowscope";
import { until, workspace } from "./workspace.ts";

const campaign = (settings: string, body: string) => `
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { campaign, inline, metric, task } from "flowscope";
const wait = task({ name: "wait" }, async () => { while (!fs.existsSync("gate")) await sleep(20); });
export default campaign({ name: "c", settings: z.object({ ${settings} }), backends: { i: inline() },
  async run({ settings }) { ${body} } });`;

test("a sweep keeps to --parallel, ends with its groups, and is found again by its tag", async () => {
  const body = `metric("loss", settings.seed ** 2 + (settings.stepRule === "b" ? 10 + settings.seed : 0)); return settings.seed;`;
  const home = workspace({ "c.ts": campaign("stepRule: z.string(), seed: z.number()", body) });
  const each = ["--each", "step-rule=a,b", "--each", "seed=1,2"];
  const { code, stdout, stderr } = await home.flowscope(
    "run",
    "c.ts",
    ...each,
    "--parallel",
    "1",
    "--tag",
    "paper",
  );
  expect([code, stdout]).toEqual([0, "1\n2\n1\n2\n"]);
  expect(stderr).toMatch(/\nb +a +11.5 +5.1 to 17.9 +paired by 2 seeds +higher\n/);

  const tag = /--where (sweep-\w+)/.exec(stderr)![1];
  const runs = await listRuns({ workspace: home.dir, where: `tag=${tag}` });
  expect(runs[0]).toMatchObject({
    tags: [tag, "paper"],
    settings: { stepRule: "b", seed: 2 },
    metrics: { loss: 16 },
  });
  const moments = runs.toReversed().flatMap(({ started, finished }) => [started, finished!]);
  expect([moments.length, moments]).toEqual([8, moments.toSorted((a, b) => a - b)]);

  expect(
    await home.json("runs", "--group-by", "step-rule", "--metric", "loss", "--where", "loss<15"),
  ).toEqual([
    { value: "a", n: 2, mean: 2.5, low: expect.closeTo(-16.5593, 3), high: expect.closeTo(21.5593, 3) },
    { value: "b", n: 1, mean: 12, low: null, high: null },
  ]);
  const csv = await home.flowscope("runs", "--csv", "--where", "--step-rule b --seed 2");
  expect(csv.stdout).toMatch(
    /"setting.stepRule","setting.seed","metric.loss".*\r\n.*"done","c","b",2,16,.*\r\n$/,
  );
});

test("Ctrl-C starts no more of a sweep, and a setting keeps its flag", async () => {
  const settings = "n: z.number(), parallel: z.boolean(), name: z.string()";
  const home = workspace({ "c.ts": campaign(settings, "await wait();") });
  const own = ["--parallel", "--name", "mine"];
  const sweep = home.start([
    "run",
    "c.ts",
    "--each",
    "n=1,2,3",
    ...own,
    "--flowscope-parallel=1",
    "--flowscope-name",
    "first",
  ]);
  const id = await sweep.id();
  sweep.child.kill("SIGINT");
  await until(() => sweep.output.stderr.includes("Cancelling"));
  home.write("gate");
  expect(await sweep.ended).toMatchObject({
    code: 130,
    stderr: expect.stringContaining("2 of the 3 runs were not started"),
  });

  await home.flowscope("resume", id, "--tag", "again, paper");
  expect(await listRuns({ workspace: home.dir })).toMatchObject([
    {
      status: "done",
      name: "first",
      tags: [/^sweep-/, "again", "paper"].map((tag) => expect.stringMatching(tag)),
      settings: { parallel: true, name: "mine" },
    },
  ]);
});
