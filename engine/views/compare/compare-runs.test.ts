import { afterAll, beforeAll, expect, test } from "vitest";
import { until, Workspace } from "../../../test/workspace.ts";
import { RunRecord } from "../../store/runs/run-record.ts";
import { diff } from "../../values/diff.ts";
import { compareRuns } from "./compare-runs.ts";
import { ignoring } from "./ignore.ts";
import { within } from "./tolerance.ts";

const CAMPAIGN = `
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { Agent, campaign, inline, launch, metric, task, taskContext } from "flowscope";

const flags = { flaky: false, noise: 0 };
const measure = task({ name: "measure", retry: { maxAttempts: 2 } }, async (x: number) => {
  if (flags.flaky && x === 2 && taskContext().attempt === 1) throw new Error("once");
  return x * (1 + flags.noise);
});
const refine = task({ name: "refine" }, async (x: number) => x);

export class Keeper extends Agent<{}> {
  state = {};
  async keep(x: number) { await refine(x); }
}

export default campaign({
  name: "survey",
  settings: z.object({
    variant: z.string().default("plain"),
    label: z.string().default("a"),
  }),
  backends: () => ({ here: inline(), there: inline() }),
  compare: { ignore: ["took"] },
  async run({ settings: { variant } }) {
    flags.flaky = variant === "flaky";
    flags.noise = variant === "noisy" || variant === "warmed" || variant === "moved" ? 1e-9 : 0;
    if (variant === "warmed") await task({ name: "warm" }, async () => 0)();
    const points = variant === "reversed" ? [3, 2, 1] : [1, 2, 3];
    const values = await Promise.all(points.map((x) => (variant === "moved" && x === 1 ? measure.with({ backend: "there" }) : measure)(x)));
    const sum = await refine(values.reduce((a, b) => a + b));
    metric("gap", NaN);
    while (variant === "held" && !fs.existsSync("gate")) await sleep(20);
    await (await launch(Keeper, {})).keep(variant === "kept" ? 8 : 7);
    if (variant === "fails") throw new Error("No luck.");
    metric("sum", sum);
    return { sum, gap: NaN, took: performance.now() };
  },
});
`;
const OTHER = `
import { campaign, inline, task } from "flowscope";
const other = task({ name: "other" }, async () => 1);
export default campaign({ name: "other", backends: () => ({ here: inline() }), run: () => other() });
`;

const VARIANTS = ["plain", "reversed", "flaky", "noisy", "moved", "kept", "fails", "warmed"];
const space = new Workspace({ "survey.ts": CAMPAIGN, "other.ts": OTHER });
const runs: Record<string, RunRecord> = {};
const open = (id: string) => new RunRecord(space.runDir(id));
const against = (name: string, tolerance = {}) => compareRuns(runs.plain, runs[name], tolerance);
const lines = (found: any[]) => found.map(({ where, left, right }) => `${where}: ${left} | ${right}`);

beforeAll(async () => {
  await space.flowscope("run", "survey.ts", "--each", `variant=${VARIANTS.join()}`);
  const listed = await space.json("runs");
  for (const { id, settings } of listed) runs[settings.variant] = open(id);
  runs.labelled = open((await space.json("run", "survey.ts", "--label", "b")).id);
  runs.other = open((await space.json("run", "other.ts")).id);
});
afterAll(() => space.remove());

test("runs that differ in one setting show exactly that setting, and NaN agrees with NaN", () => {
  const { verdict, differences, notes, agreeing } = against("labelled");
  expect([verdict, differences, agreeing]).toEqual(["same", [], 6]);
  expect(lines(notes.filter(({ area }) => area !== "duration" && area !== "ignored"))).toEqual([
    'label: "a" | "b"',
  ]);
  expect(notes.filter(({ area }) => area === "ignored").map(({ where }) => where)).toEqual(["result.took"]);
});

test("work is aligned by its arguments, and not by its uid", () => {
  const first = (name: string) => runs[name].tables.get("work", "task.000001")!.args;
  expect(first("reversed")).not.toEqual(first("plain"));
  expect(against("reversed").verdict).toBe("same");
});

test("the first divergence comes first, with its uid on each side", () => {
  const { differences } = against("noisy");
  expect(differences[0]).toMatchObject({
    where: "task measure: result",
    left: "1",
    uids: ["task.000001", "task.000001"],
  });
  expect(differences.slice(3).map(({ where }) => where)).toEqual(["task refine: arguments[0]", "result.sum"]);
});

test("work that only one run has is the first divergence if it came first, on either side", () => {
  expect(lines(against("warmed").differences)[0]).toBe("task warm: null | present");
  for (const [a, b] of VARIANTS.flatMap((one) => VARIANTS.map((other) => [runs[one], runs[other]]))) {
    const swapped = compareRuns(b, a).differences.map((row) => ({
      ...row,
      left: row.right,
      right: row.left,
    }));
    expect(lines(swapped)).toEqual(lines(compareRuns(a, b).differences));
  }
});

test("long texts are shown from just before they differ, and keys in one order from either side", () => {
  const prompt = "Relax the lattice 🙂. ".repeat(20);
  expect([...diff(`${prompt}Use 300 K.`, `${prompt}Use 900 K.`)]).toEqual([
    { path: [], left: '"…lattice 🙂. Use 300 K."', right: '"…lattice 🙂. Use 900 K."' },
  ]);
  expect([...diff(prompt, `${prompt}!`)][0].right).toMatch(/🙂\. !"$/u);
  const [short, long] = [{ b: 1 }, { a: 1, b: 2 }];
  for (const found of [diff(short, long), diff(long, short)])
    expect([...found].map(({ path }) => path)).toEqual([["a"], ["b"]]);
});

test("a tolerance covers arguments, results and metrics, and only as far as it goes", () => {
  const close = against("noisy", { relative: 1e-8 });
  expect([close.verdict, close.notes.filter(({ area }) => area === "metrics")]).toEqual(["same", []]);
  expect(against("noisy", { relative: 1e-10 }).verdict).toBe("different");
  expect(against("noisy", { absolute: 4e-9 }).differences.map(({ where }) => where)).toEqual([
    "task refine: arguments[0]",
    "result.sum",
  ]);
});

test("attempts and placement differ, and neither hides a different result", () => {
  expect(lines(against("flaky").differences)).toEqual(["task measure: attempts: 1 | 2"]);
  expect(lines(against("moved").differences).slice(0, 2)).toEqual([
    "task measure: backend: here | there",
    "task measure: result: 1 | 1.000000001",
  ]);
});

test("a task that an agent's action starts is compared too", () => {
  expect(lines(against("kept").differences)).toEqual(["task refine: arguments[0]: 7 | 8"]);
});

test("a failure, and a metric that one run never reached", () => {
  const { differences, notes } = against("fails");
  expect(lines(differences)).toEqual(["status: done | failed (Error: No luck.)"]);
  expect(lines(notes.filter(({ area }) => area === "metrics"))).toEqual(["sum at 0: 6 | null"]);
});

test("unrelated runs have nothing in common", () => {
  expect(against("other").verdict).toBe("unrelated");
});

test("what a live run has not reached yet is no difference", async () => {
  const running = space.start(["run", "survey.ts", "--variant", "held"]);
  const held = open(await running.id());
  await until(() => held.refresh().tables.all("metrics").length > 0);
  const { verdict, agreeing, notes } = compareRuns(runs.plain, held);
  expect([verdict, agreeing, notes.map(({ area }) => area)]).toEqual(["same so far", 4, ["settings"]]);
  space.write("gate");
  await running.ended;
  expect(compareRuns(runs.plain, held.refresh()).verdict).toBe("same");
});

test("the command line takes a tolerance, and refuses one that is none", async () => {
  const pair = ["compare", runs.plain.run.id, runs.noisy.run.id];
  expect((await space.flowscope(...pair)).code).toBe(1);
  expect((await space.flowscope(...pair, "--tolerance", "1e-8")).code).toBe(0);
  expect(await space.flowscope(...pair, "--tolerance", "0,1")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("such as 0.001"),
  });
});

test("only finite numbers come within a tolerance", () => {
  const wide = { absolute: 1e9, relative: 1 };
  const pairs = [
    ['"1"', '"2"'],
    ["1n", "2n"],
    ["NaN", "1"],
    ["Infinity", "1"],
    [null, "0"],
    ["null", "0"],
    ["[]", "0"],
  ];
  expect(pairs.filter(([left, right]) => within(wide, left, right))).toEqual([]);
  expect(within({}, "0", "-0")).toBe(false);
});

test("an ignored path covers what lies under it, with * for one step and ** for any", () => {
  const ignored = ignoring(["events[*].at", "**.took", ""]);
  const paths = [["events", 3, "at", "ms"], ["a", "b", "took"], ["took"], ["events", 3], ["events", "at"]];
  expect(paths.map(ignored)).toEqual([true, true, true, false, false]);
});
