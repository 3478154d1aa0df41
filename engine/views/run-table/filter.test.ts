import { expect, test } from "vitest";
import { filterRuns } from "./filter.ts";
import { facts } from "./fixtures/facts.ts";
import { runsCsv } from "./runs-csv.ts";
import { flatSettings } from "../panes/flat-settings.ts";
import { shorten } from "../panes/short-settings.ts";

const at = (start: string, seconds: number) => {
  const started = new Date(start).getTime();
  return { started, finished: started + seconds * 1000 };
};
const tagged = (...tags: string[]) => ({ labels: { name: "", note: "", tags } });
const LONG = `${"a long prompt, ".repeat(20)}in French`;
const RUNS = [
  facts("none", { rate: 0, batchSize: 2, dry: true }, {}, { ...at("2026-03-13T23:59", 4), status: "failed" }),
  facts("nan", { rate: 10, batchSize: 3, dry: false }, { loss: "NaN" }, at("2026-03-14T00:00", 90)),
  facts(
    "big",
    { rate: 2, prompt: LONG },
    { loss: "Infinity" },
    { ...at("2026-03-14T09:30", 6000), ...tagged("Old Data", "paper2") },
  ),
  facts(
    "zero",
    { rate: 0.5, model: null },
    { loss: 0, "best value": 3 },
    { ...at("2026-04-01T12:00Z", 1), ...tagged("paper") },
  ),
  facts(
    "some",
    flatSettings({ rate: 0.5, batch_size: 3, mesh: { k: [4, 4] } }),
    { loss: 0.25 },
    { started: Date.now(), finished: null, campaign: "d" },
  ),
];
const kept = (filter: string, runs = RUNS) =>
  filterRuns(runs, filter)
    .map(({ id }) => id)
    .join();

test.each([
  ["loss<0.3", "zero,some"],
  ["  loss  <=  0 ", "zero"],
  ["rate = .5 and loss > 0", "some"],
  ["rate=0.5, loss>0", "some"],
  ["loss ≤ 0.25 loss ≥ −1 rate ≠ 2", "zero,some"],
  ["rate=2,10", "nan,big"],
  ["loss=nan", "nan"],
  ["rate!=0.5", "none,nan,big"],
  ['"best value" > 1', "zero"],
  ["“old data”", "big"],
  ["french", "big"],
  ["campaign=d", "some"],
  ["status=Failed", "none"],
  ["tag=paper", "zero"],
  ["tag='old data'", "big"],
  ["tag!=paper rate<1", "none,some"],
  ["batch-size=3", "nan,some"],
  ["--batch-size 3 --no-dry", "nan"],
  ["--dry rate < 1", "none"],
  ["--batch-size=2", "none"],
  ["setting.rate>2 metric.loss=nan", "nan"],
  ["model=None", "zero"],
  ['mesh.k="[4, 4]"', "some"],
  ["started=2026-03-14", "nan,big"],
  ["started<=2026-03-14", "none,nan,big"],
  ["started>2026-03-14 started<2026-05", "zero"],
  ["started >= 2026-03-14 9:30 rate>1", "big"],
  ["started=2026-04-01T14:00+02:00", "zero"],
  ["started>=yesterday", "some"],
  ["duration>1min", "nan,big"],
  ["duration > 1h 30min rate>1", "big"],
  ["duration<=4 s", "none,zero"],
  ["duration<1500ms", "zero"],
])("the filter %s keeps %s", (filter, ids) => {
  expect(kept(filter)).toBe(ids);
});

test.each([
  ["constructor<1", 'No run has a setting or a metric named "constructor". They have rate'],
  ["loss<0,5", "needs a number"],
  ["loss<", "needs a value"],
  ["loss=>1", "Use <, <="],
  ["duration>60", "needs a unit: 60ms, 60s, 60min"],
  ["size>500", "needs a size with its unit"],
  ["duration>2weeks", "needs a time"],
  ["started>01/02/2026", "year first"],
  ["started>2026-02-30", "needs a date"],
  ["status=finished", "running, paused, done"],
  ["rate=2 or rate=10", "policy=a,b"],
  ["mesh.k=[4, 4]", "in quotes"],
  ['tag="old data', "never closed"],
])("the filter %s is refused", (filter, reason) => {
  expect(() => kept(filter)).toThrow(reason);
});

test("a setting keeps its name, and the run's own is then under run.", () => {
  const runs = [facts("a", { tag: "x", duration: 50 }), facts("b", { tag: "y" }, {}, tagged("x"))];
  expect(["tag=x", "run.tag=x", "duration>10"].map((filter) => kept(filter, runs))).toEqual(["a", "b", "a"]);
  expect(kept("tag=x", [...runs, facts("c", {}, {}, tagged("x"))])).toBe("a,c");
  expect(() => kept("duration>5s", runs)).toThrow("write run.duration");
});

test("signs and apostrophes in quotes are text", () => {
  const runs = [
    facts("typeset", { prompt: "Hooke’s x ≤ −1" }, {}),
    facts("plain", { prompt: "Hooke's x <= -1" }, {}),
  ];
  expect(kept("prompt=“Hooke’s x ≤ −1”", runs)).toBe("typeset");
});

test("sizes are tested in any unit, and one that is not yet known passes no test", () => {
  const runs = [null, 1e6, 2 ** 20 + 1].map((size, id) => facts(String(id), {}, {}, { size }));
  const filters = ["size>1MB", "size <= 1 mib id!=x", "size>=0.001G", "size<9TB"];
  expect(filters.map((filter) => kept(filter, runs))).toEqual(["2", "1", "1,2", "1,2"]);
});

test("strictly, no run passes for what it lacks, nor against its own tag", () => {
  const strictly = (filter: string, runs = RUNS) =>
    filterRuns(runs, filter, "strictly")
      .map(({ id }) => id)
      .join();
  expect(
    ["prompt!=x", "loss!=0", "parent!=x", "finished!=2001-01", "tag!=paper"].map((one) => strictly(one)),
  ).toEqual(["big", "nan,big,some", "", "none,nan,big,zero", "none,nan,big,some"]);
  const runs = [facts("a", { tag: "x" }), facts("b", { tag: "x" }, {}, tagged("keep")), facts("c", {})];
  expect(strictly("tag!=keep", runs)).toBe("a");
});

test("a CSV of one run still has its campaign and every setting, uncut", () => {
  const [header, line] = runsCsv(filterRuns(RUNS, "french")).split("\r\n");
  expect(header).toContain('"campaign","setting.rate","setting.prompt","metric.loss"');
  expect(line).toContain(`"c",2,"${LONG}","Infinity"`);
});

test("long texts are shown by the part that differs, and never alike", () => {
  const short = (...texts: string[]) => [...shorten(texts).values()];
  const path = (name: string) => `/scratch/project/potentials/${name}/2024/fitted.eam.alloy`;
  expect(short(path("mishin01"), path("mishin06"))).toEqual(["…mishin01…", "…mishin06…"]);
  const mixed = short("short", `${LONG} today`, `${LONG} tomorrow`, LONG);
  expect(new Set(mixed).size).toBe(4);
  expect(mixed[2]).toMatch(/^a long prompt.{0,30}tomorrow$/);
});
