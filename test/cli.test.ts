import fs from "node:fs";
import { expect, test } from "vitest";
import { source } from "./sources.ts";
import { until, workspace } from "./workspace.ts";

const SQUARES = source(`
const square = task({ name: "square" }, (x: number) => x * x);
export default campaign({
  name: "squares",
  settings: z.object({ points: z.number().int().positive().default(2), json: z.string().default("") }),
  backends: { here: inline() },
  async run({ settings }) {
    console.log("\\u001b[2Jchatter");
    return { last: await square(settings.points), json: settings.json };
  },
});`);

const WAITS = source(`
const wait = task({ name: "wait" }, async () => { log("waiting"); await gate("go", taskContext().signal); return 7; });
export default campaign({ name: "waits", backends: { t: threads({ workers: 1 }) }, run: () => wait() });`);

test.each([
  ["a wrong flag", ["squares.ts", "--pionts", "3"], /--pionts is neither.*--points/],
  ["a setting outside its schema", ["squares.ts", "--points", "-1"], /points \(--points\) cannot be -1/],
  ["one wrong value among several", ["squares.ts", "--each", "points=1,x"], /needs a number.*"x"/],
  ["a syntax error", ["broken.ts"], /broken\.ts:2/],
  ["no campaign", ["empty.ts"], /empty\.ts has no campaign.*export before your graph/],
  ["no file", ["absent.ts"], /absent\.ts does not exist/],
])("%s gets one message, and makes no run", async (_what, words, message) => {
  const home = workspace({
    "squares.ts": SQUARES,
    "broken.ts": "const a = 1;\nconst = 2;\n",
    "empty.ts": "export const a = 1;\n",
  });
  const { code, stdout, stderr } = await home.flowscope("run", ...words);
  expect(stderr).toMatch(message);
  // An indented line quotes the source.
  expect({ code, stdout, messages: stderr.match(/^\S/gm).length }).toEqual({
    code: 2,
    stdout: "",
    messages: 1,
  });
  expect(fs.readdirSync(home.path(".flowscope", "runs"))).toEqual([]);
});

test("an unknown backend is named with the task's line and the backends that there are", async () => {
  const home = workspace({
    "c.ts": `import { campaign, inline, task } from "flowscope";
const lost = task({ name: "lost", backend: "gpu" }, () => 1);
export default campaign({ name: "c", backends: { cpu: inline() }, run: () => lost() });`,
  });
  const { code, stderr } = await home.flowscope("run", "c.ts");
  expect(stderr).toMatch(/c\.ts:2: .*"gpu".*"cpu"/);
  expect(code).toBe(1);
});

test("a campaign that throws fails alone, and keeps its record", async () => {
  const home = workspace({
    "c.ts": source(`
const one = task({ name: "one" }, () => 1);
export default campaign({ name: "c", settings: z.object({ bad: z.boolean() }), backends: { i: inline() },
  async run({ settings }) { await one(); if (settings.bad) throw new RangeError("too far"); return "fine"; } });`),
  });
  const { code, stdout } = await home.flowscope("run", "c.ts", "--each", "bad=true,false", "--json");
  const [bad, good] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(code).toBe(1);
  expect(good).toMatchObject({ status: "done", result: "fine", error: null });
  expect(await home.json("show", bad.id.slice(0, 7))).toMatchObject({
    status: "failed",
    error: { name: "RangeError", message: "too far", source: { file: expect.stringMatching(/c\.ts$/) } },
    components: [{ name: "one", state: "done" }],
  });
});

test("results go to stdout alone; runs are listed newest first, copied whole, and deleted", async () => {
  const home = workspace({ "squares.ts": SQUARES });
  const { stdout, stderr } = await home.flowscope("run", "squares.ts", "--set", "json=text", "--points=3");
  expect(JSON.parse(stdout)).toEqual({ last: 9, json: "text" });
  expect(stderr).toContain("chatter");
  const { id } = await home.json("run", "squares.ts");
  const listed = await home.json("runs");
  expect(listed.map(({ settings }) => settings.points)).toEqual([2, 3]);
  expect(listed[0]).toEqual({ id, status: "done", campaign: "squares", settings: { points: 2, json: "" } });

  const other = workspace();
  fs.cpSync(home.runDir(id), other.runDir(id), { recursive: true });
  expect((await home.flowscope("delete", "last")).code).toBe(0);
  expect((await other.json("show", "last")).result.last).toBe(4);
  expect(await home.flowscope("show", id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no run"),
  });
});

test("a detached run outlives its command, cannot be deleted or taken over, and is cancelled from outside", async () => {
  const home = workspace({ "c.ts": WAITS });
  const { id, status } = await home.json("run", "c.ts", "--detach");
  try {
    expect(status).toBe("running");
    await until(() => home.lines("log").length === 1);
    const { pid } = home.journal(id)[1].provenance;
    for (const command of ["delete", "resume"])
      expect(await home.flowscope(command, id)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`process ${pid}`),
      });
  } finally {
    await home.flowscope("cancel", id);
  }
  expect(await home.json("show", id)).toMatchObject({
    status: "cancelled",
    components: [{ state: "cancelled" }],
  });
});

test.each([
  ["SIGINT", 130, "cancelled"],
  ["SIGTERM", 143, "interrupted"],
] as const)("%s ends a run in a state that resumes", async (signal, code, status) => {
  const home = workspace({ "c.ts": WAITS });
  const running = home.start(["run", "c.ts", "--json"]);
  await running.id();
  await until(() => home.lines("log").length === 1);
  running.child.kill(signal);
  const ended = await running.ended;
  expect([ended.code, JSON.parse(ended.stdout).status]).toEqual([code, status]);
  home.write("go");
  expect(await home.json("resume", "last")).toMatchObject({ status: "done", result: 7 });
});
