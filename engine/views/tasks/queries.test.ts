import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ValueStore } from "../../store/journal/value-store.ts";
import { encode } from "../../values/encode.ts";
import { dependenciesOf } from "../panes/dependencies.ts";
import { begin, end, start, submit, traced, uid } from "../timeline/fixtures/traced.ts";
import { notationFor } from "./notation.ts";
import { thinned } from "./points.ts";
import { taskQueries } from "./queries.ts";

// oxfmt-ignore
const ALL = {
  node: null, only: null, from: null, range: null, text: "", kind: null, backend: null, state: null, cycle: null,
  sort: null, descending: false,
};

function ran(number: number, name: string, args: unknown, result: unknown, more = {}) {
  const [id, at] = [uid(number), 10 * number];
  const submitted = submit(at, id, { name, args, ...more });
  return [submitted, start(at, id), { ...end(at + 5, id), value: result }];
}

const relax = (number: number, formula: string, energy: unknown) =>
  ran(number, "relax", [formula, 0.05], encode({ formula, energy }), { parameters: ["formula", "fmax"] });

const RECORDS = [
  begin(0),
  ...relax(1, "Cu10", -3.25),
  ...relax(2, "Cu2", NaN),
  ...relax(3, "CO", 0),
  ...relax(4, "Co", undefined),
  ...relax(5, "Ni", -4.5),
  ...ran(6, "score", [{ $: "future", index: 0 }], 7, { dependencies: [uid(5)], parameters: ["best"] }),
  submit(70, uid(7), { name: "relax", args: ["Au", 0.05], parameters: ["formula", "fmax"] }),
  start(70, uid(7)),
  { t: "retry", at: 71, uid: uid(7), error: "first" },
  start(72, uid(7), { attempt: 2 }),
  { ...end(73, uid(7), "failed"), value: "last" },
];

function queriesOn(records: unknown[], more = {}) {
  const data = { ...traced(records), ...more };
  return taskQueries({ open: async () => data } as any);
}

test.each([
  [{ sort: "result.energy" }, "5132467"],
  [{ sort: "result.energy", descending: true }, "3152467"],
  [{ sort: "args.formula" }, "7342156"],
  [{ where: "result.energy<0" }, "15"],
  [{ where: " RESULT.Energy ≥ −3.25, and args.formula != CO " }, "1"],
  [{ where: "result.energy = 0" }, "3"],
  [{ where: "result.energy = nan" }, "2"],
  [{ where: "energy=missing", name: "relax" }, "47"],
  [{ where: "args.formula=Co" }, "4"],
  [{ where: "args.formula = ‘Co’" }, "4"],
  [{ where: "args.formula ~ co" }, "34"],
  [{ where: "result.energy = missing", state: "failed" }, "7"],
  [{ where: "ni" }, "56"],
  [{ where: "best.energy = -4.5" }, "6"],
])("the search %j lists %s", async (search, numbers) => {
  const { rows } = await queriesOn(RECORDS).tasks("r", { ...ALL, ...search }, 0, 10);
  expect(rows.map((row) => row.uid.at(-1)).join("")).toBe(numbers);
});

test.each([
  ["enrgy < 0", 'None of these tasks has "enrgy". They have args.formula'],
  ["energy < 0", '"energy" could be any of result.energy, args.best.energy'],
  ["result.energy < 1,5", "holds numbers, and 1,5 is none"],
  ["result.energy <", "Give a value"],
  ["args.formula > 3", "holds text"],
  ["fmax=1 or fmax=2", '"or" is no condition'],
])("the filter %s is refused", async (where, message) => {
  await expect(queriesOn(RECORDS).tasks("r", { ...ALL, where }, 0, 10)).rejects.toThrow(message);
});

test("a row says what sets it apart, and a failed one its last error", async () => {
  const queries = queriesOn(RECORDS);
  const { rows } = await queries.laneTasks("r", { backend: "pool" }, ALL, 0, 10);
  expect(rows.map(({ brief }) => brief)).toEqual([
    "Cu10 → energy=-3.25",
    "Cu2 → energy=NaN",
    "CO → energy=0",
    "Co",
    "Ni → energy=-4.5",
    "Ni, energy=-4.5 → 7",
    "Au",
  ]);
  expect(rows.at(-1)?.error).toBe("attempt 2: Error: last");
  const columns = await queries.taskFields("r", ALL);
  const ranked = columns.filter(({ rank }) => rank !== null).sort((a, b) => a.rank! - b.rank!);
  expect(ranked.slice(0, 2).map(({ path }) => path)).toEqual(["args.formula", "result.energy"]);
  // The result's formula only repeats the argument.
  expect((await queries.tasks("r", { ...ALL, name: "relax", where: "formula~u" }, 0, 0)).total).toBe(3);
});

test("a plot counts what it leaves out, and keeps outliers when it is thinned", async () => {
  expect(await queriesOn(RECORDS).taskPoints("r", ALL, "args.formula", "result.energy")).toMatchObject({
    points: [
      [uid(3), "CO", 0],
      [uid(1), "Cu10", -3.25],
      [uid(5), "Ni", -4.5],
    ],
    leftOut: { missing: 3, notFinite: 1 },
  });
  const crowd = Array.from({ length: 9000 }, (_, n): any => [`t${n}`, n, n === 4321 ? -1e-9 : n % 2]);
  const kept = thinned(crowd);
  expect(kept.length).toBeLessThan(300);
  expect(kept).toContain(crowd[4321]);
});

test("large values are previewed in the table and whole in the file, and a lost one costs only its cell", async () => {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-"));
  onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  const values = new ValueStore(dir);
  const shared = { cutoff: 520 };
  const curve = [...Array.from({ length: 5000 }, (_, n) => n / 7), shared];
  const result = values.put(
    encode({ curve, shared, forces: new Float64Array(4000), text: "=".repeat(20_000) }),
  );
  const args = values.put(encode(["x".repeat(9000), 300]));
  const records = [begin(0), ...ran(1, "md", args, result)];
  const [row] = (await queriesOn(records, { values }).tasks("r", ALL, 0, 1)).rows;
  expect(row?.cells).toMatchObject({
    "args[1]": 300,
    "result.shared.cutoff": 520,
    "result.curve": { preview: expect.stringMatching(/^\[0, 0.14.*5001 items/) },
  });
  const csv = await queriesOn(records, { values }).tasksCsv("r", ALL);
  expect(csv).toContain(JSON.stringify(curve).replaceAll('"', '""'));
  expect(csv).toContain(`,"'${"=".repeat(20_000)}"`);

  const plain = [
    begin(0),
    ...ran(1, "md", args, values.put(encode({ forces: new Float64Array(4000), e: 1 }))),
  ];
  fs.rmSync(path.join(dir, "values"), { recursive: true });
  expect((await queriesOn(plain, { values }).tasks("r", ALL, 0, 1)).rows[0]?.cells).toEqual({
    args: { preview: "cannot be read" },
    "result.forces": { preview: expect.stringMatching(/^Float64Array #\w{6}$/) },
    "result.e": 1,
  });
});

test.each([
  [[1, 20, 0, NaN], false, 0],
  [[0.25, 0.5, 300], false, 2],
  [[-1234.5678912, -1234.5678934], false, 6],
  [[1.5e-7, 2e-6], true, 1],
  [[1e-9, 0.5], true, 0],
])("the numbers %j have one notation", (numbers, exponent, digits) => {
  expect(notationFor(numbers)).toEqual({ exponent, digits });
});

test("work that was only awaited is drawn in its order, and never as if it passed data", () => {
  const edges = (records: unknown[], maxSingle: number) =>
    dependenciesOf(traced([begin(0), ...records]), maxSingle).edges.map(
      ({ source, relation, target }) => `${source} ${relation} ${target}`,
    );
  const rounds = ["propose", "relax", "relax", "fit", "propose", "relax", "fit", "report"];
  expect(
    edges(
      rounds.flatMap((name, n) => ran(n + 1, name, [], null)),
      0,
    ),
  ).toEqual(["propose precedes relax", "relax precedes fit", "fit precedes propose", "fit precedes report"]);
  const sideBySide = [submit(1, uid(1)), submit(1, uid(2)), end(5, uid(1)), end(6, uid(2))];
  const later = [...ran(3, "c", [], null), ...ran(4, "d", [], null, { dependencies: [uid(3)] })];
  expect(edges([...sideBySide, ...later], 24)).toEqual([
    "task.000003 feeds task.000004",
    "task.000001 precedes task.000003",
    "task.000002 precedes task.000003",
  ]);
});
