import { expect, test } from "vitest";
import { facts } from "./fixtures/facts.ts";
import { groupsView } from "./groups-view.ts";
import { groupRuns } from "./groups.ts";
import { meanCurve } from "./mean-curve.ts";
import { flatSettings, isSeed } from "../panes/flat-settings.ts";
import { meanOf, welchDifference } from "./statistics.ts";

const A = [-31.2, -28.7, -35.9, -30.1, -33.4];
const B = [-25.0, -26.3, -29.8, -22.5, -30.9];

/** The expected ends are SciPy 1.17's: `t.interval`, and `confidence_interval` of `ttest_rel` and `ttest_ind`. */
function expectInterval({ low, high }: any, ends: number[]) {
  for (const [index, end] of [low, high].entries())
    expect(Math.abs(end - ends[index]) / (ends[1] - ends[0])).toBeLessThan(1e-6);
}

const seeded = (policy: string, values: number[], first = 0) =>
  values.map((y, index) => facts(`${policy}${first + index}`, { policy, seed: first + index }, { y }));
const view = (runs: any[], better: any = null, by = ["policy"]) =>
  groupsView(groupRuns(runs, runs, by, "y"), { better, reference: "b" }, () => [], 400);
const sizes = (runs: any[], by?: string[]) =>
  view(runs, null, by).groups.map(({ label, finals }) => `${label}:${finals.length}`);

test("means and Welch's differences have SciPy's intervals", () => {
  expectInterval(meanOf(A), [-35.38357028284636, -28.33642971715365]);
  expectInterval(meanOf([0.61, 0.75]), [-0.2094343315322288, 1.5694343315322286]);
  expectInterval(
    meanOf([-1523.4000012, -1523.4000019, -1523.4000007]),
    [-1523.4000027640338, -1523.3999997692997],
  );
  expectInterval(
    meanOf(Array.from({ length: 200 }, (_, i) => Math.sin(i))),
    [-0.09419220722653134, 0.10325217703481375],
  );
  expectInterval(welchDifference(A, [0.61, 0.75]), [-36.06056334888221, -29.0194366511178]);
  expectInterval(welchDifference([1, 9], [2, 2.1, 2.2]), [-47.8801097501952, 53.6801097501952]);
});

test("a difference is paired by seed, in whatever order the runs came, and else is Welch's", () => {
  const difference = (b: any[]) => view([...seeded("a", A), ...b]).groups[0].difference;
  const paired = difference(seeded("b", B).reverse());
  expect(paired).toMatchObject({ pairs: 5, unpaired: [], side: "lower" });
  expectInterval(paired, [-7.899100253698622, -2.0208997463013763]);
  const lacking = difference(seeded("b", B.slice(0, 4)));
  expect(lacking).toMatchObject({ pairs: 4, unpaired: ["a4"] });
  expectInterval(lacking, [-9.114950007957878, -2.035049992042121]);
  const apart = difference(seeded("b", B, 3));
  expect(apart).toMatchObject({ method: "Welch", unpaired: [] });
  expectInterval(apart, [-9.601072511135241, -0.31892748886476774]);
});

test("a group is called better only with a direction, and an interval that excludes zero", () => {
  const runs = [...seeded("a", A), ...seeded("b", B)];
  const amount = "by 4.96 (95% interval 2.02 to 7.90, paired by 5 seeds).";
  expect([null, "lower", "higher"].flatMap((better) => view(runs, better).findings)).toEqual([
    `a is lower than b ${amount}`,
    `a is better than b ${amount}`,
    `b is better than a ${amount}`,
  ]);
  expect(view([...seeded("a", [1, 5, 3]), ...seeded("b", [4, 2, 4])], "lower").findings[0]).toMatch(
    /^a and b cannot be told apart/,
  );
  const rounded = [...seeded("a", [0.1 + 0.2, 0.1 + 0.2]), ...seeded("b", [0.3, 0.3])];
  expect(view(rounded, "lower").findings[0]).toContain("cannot be told apart");
  const single = view([...seeded("a", [1]), ...seeded("b", B)], "lower");
  expect(single.groups[0]).toMatchObject({ mean: 1, low: null, difference: { low: null, side: null } });
  expect(single.findings).toEqual(["a and b need two runs each to be compared."]);
});

test("each run that is left out is named, with the reason", () => {
  const a = (id: string, seed: number, metrics: object, more = {}) =>
    facts(id, { policy: "a", seed }, metrics, more);
  const runs = [
    a("fork", 7, { y: 50 }, { fork: { parent: "a0" } }),
    ...seeded("a", A),
    a("again", 1, { y: 60 }),
    a("going", 8, { y: 70 }, { status: "running" }),
    a("nan", 9, { y: "NaN" }),
    a("silent", 10, {}),
    a("other", 11, { y: 80 }, { campaign: "d" }),
    facts("old", { seed: 0 }, { y: 90 }),
    facts("failed", { policy: "b", seed: 0 }, { y: 0 }, { status: "failed" }),
  ];
  const { groups, leftOut } = view(runs);
  expect(groups.map(({ mean }) => mean)).toEqual([expect.closeTo(-31.86), null]);
  expect(Object.fromEntries(leftOut.map(({ ids, reason }) => [ids.join(), reason]))).toEqual({
    fork: "a fork that shares its start with a0",
    again: "the same seed and settings as a run that counts",
    going: "still running",
    nan: "y ended as NaN",
    silent: "no y",
    other: "of the campaign d",
    old: "no setting policy",
    failed: "failed",
  });
});

test("with no seed, runs with the same settings are trials, and are not paired", () => {
  const runs = [...seeded("a", A), ...seeded("b", B)].map((run) => ({
    ...run,
    settings: { ...run.settings, seed: null },
  }));
  expect(sizes(runs)).toEqual(["a:5", "b:5"]);
  expect(view(runs).groups[0].difference?.method).toBe("Welch");
  const names = ["seed", "rngSeed", "md.random_state", "n_seeds", "seed_structure", "linseed"];
  expect(names.filter(isSeed)).toEqual(names.slice(0, 3));
});

test("whatever else could explain a difference is named", () => {
  const changed = (run: any, settings: object, more = {}) => ({
    ...run,
    settings: { ...run.settings, ...settings },
    ...more,
  });
  const a = seeded("a", A).map((run, i) =>
    changed(run, { cutoff: 3, rounds: i % 2 }, { sources: { "c.ts": "1" } }),
  );
  const b = seeded("b", B).map((run) =>
    changed(run, { cutoff: 4, rounds: 0 }, { sources: { "c.ts": "2" }, lastSteps: { y: 20 } }),
  );
  expect(view([...a, ...b]).cautions.join("\n")).toMatch(
    /one group also differ in rounds.*\n.*differ in cutoff.*\n.*steps, 9 to 20.*\n.*versions of c.ts/,
  );
});

test("groups go by whole values, also of nested settings", () => {
  const runs = [{ kind: "sgd" }, { kind: "sgd", decay: 1 }, "adam", "lion"].map((optimizer, i) =>
    facts(
      String(i),
      flatSettings({ optimizer, prompt: `${"so ".repeat(90)}${i % 2}`, size: [10, 9, "9", 9][i] }),
      { y: i },
    ),
  );
  expect(sizes(runs, ["optimizer"])).toHaveLength(4);
  expect(sizes(runs, ["prompt"])).toEqual(["…0:2", "…1:2"]);
  expect(sizes(runs, ["size"])).toEqual(["size=9:2", 'size="9":1', "size=10:1"]);
});

test("a mean curve is of all its runs at every step", () => {
  const line = (steps: number[], slope: number): any => steps.map((step) => [step, slope * step]);
  const means = ({ points }: any) => points.map(({ step, mean }: any) => [step, mean]);
  const uneven = meanCurve([line([0, 2, 4, 6], 1), line([1, 4], 3)], 400);
  expect(uneven).toMatchObject({ interpolated: true, cut: true });
  expect(means(uneven)).toEqual(line([1, 2, 4], 2));
  const gap = meanCurve([line([0, 1, 2], 1), line([0, 1, 2], 1).with(1, [1, "NaN"])], 400);
  expect(gap).toMatchObject({
    interpolated: false,
    cut: false,
    points: [{ mean: 0 }, { mean: null }, { mean: 2 }],
  });
  const steps = [...Array(5000).keys()];
  const thinned = means(meanCurve([line(steps, 1), line(steps, 3)], 400));
  expect(thinned.length).toBeLessThan(402);
  expect(thinned).toEqual(line([...thinned.slice(0, -1).map(([step]: any) => step), 4999], 2));
});
