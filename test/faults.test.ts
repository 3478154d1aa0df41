import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { seeded } from "./kills.ts";
import { source } from "./sources.ts";
import { isRunning, until, workspace } from "./workspace.ts";
import { IN_SOAK } from "./soak-only.ts";

const SUMS = source(`
class Total extends Agent { state = { sum: 0 }; async add(x: number) { return (this.state.sum += x); } }
const square = task({ name: "square" }, (x: number) => { log(x); return x * x; });
export default campaign({ name: "sums", backends: { i: inline() }, async run() {
  const total = await launch(Total);
  for (let x = 1; x <= 40; x++) await total.add(await square(x));
  return total.add(0);
} });`);
const SUM = 22_140;

test("a journal that can grow no more stops the run with the cause, and it resumes later", async () => {
  const home = workspace({ "c.ts": SUMS });
  const limited = ["bash", "-c", 'ulimit -f 16 && exec "$@"', "bash"];
  const { code, stderr } = await home.start(["run", "c.ts"], {}, limited).ended;
  expect(stderr).toMatch(/journal could not be written \(EFBIG.*then resume/);
  expect(code).toBe(1);
  expect(home.lines("log").length).toBeLessThan(40);
  expect((await home.json("resume", "last")).result).toBe(SUM);
  expect(home.lines("log").length).toBeLessThanOrEqual(41);
});

test("a read-only workspace can be read, and whatever would write says why it cannot", async () => {
  const home = workspace({ "c.ts": SUMS });
  const { id } = await home.json("run", "c.ts");
  // Root writes anywhere unless it gives that up.
  const plain = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] : [];
  const attempt = (...words: string[]) => home.start(words, {}, plain).ended;
  execFileSync("chmod", ["-R", "a-w", home.dir]);
  try {
    expect((await attempt("show", id)).stdout).toContain(String(SUM));
    for (const words of [
      ["run", "c.ts"],
      ["resume", id],
      ["delete", id],
    ]) {
      const { code, stderr } = await attempt(...words);
      expect(stderr).toMatch(/^flowscope: .*EACCES.*\n$/);
      expect(code).toBe(2);
    }
  } finally {
    execFileSync("chmod", ["-R", "u+w", home.dir]);
  }
  expect((await home.json("resume", id)).result).toBe(SUM);
});

test("a journal cut at any byte resumes to the same result, and runs only what was cut off", async () => {
  const home = workspace({ "c.ts": SUMS });
  const { id } = await home.json("run", "c.ts");
  const file = `${home.runDir(id)}/journal.jsonl`;
  const whole = fs.readFileSync(file);
  const header = whole.indexOf("\n") + 1;
  const random = seeded(7);
  const anywhere = Array.from({ length: IN_SOAK ? 20 : 2 }, () =>
    Math.floor(header + random() * (whole.length - header)),
  );
  for (const cut of [header, whole.length - 1, ...anywhere]) {
    fs.writeFileSync(file, whole.subarray(0, cut));
    const kept = home.journal(id).filter(({ t, uid }) => t === "end" && uid.startsWith("task.")).length;
    home.write("log");
    expect((await home.json("resume", id)).result, `cut at ${cut}`).toBe(SUM);
    expect(home.lines("log")).toHaveLength(40 - kept);
  }
  fs.writeFileSync(file, whole.subarray(0, header - 5));
  expect(await home.flowscope("resume", id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no whole line"),
  });
});

test.each([
  ["with a damaged line", (text: string) => text.replace('{"t":"end"', '\0\0\0\0"end"'), /is damaged at/],
  ["of a newer format", (text: string) => text.replace(/"format":\d+/, '"format":99'), /format 99.*Upgrade/],
])(
  "a journal %s is refused by name, left untouched, and hides no other run",
  async (_what, spoil, message) => {
    const home = workspace({ "c.ts": SUMS });
    const { id } = await home.json("run", "c.ts");
    fs.cpSync(home.runDir(id), home.runDir("spoilt"), { recursive: true });
    const file = `${home.runDir("spoilt")}/journal.jsonl`;
    const spoilt = spoil(fs.readFileSync(file, "utf8"));
    fs.writeFileSync(file, spoilt);
    for (const words of [
      ["show", "spoilt"],
      ["resume", "spoilt"],
      ["fork", "spoilt", "--at", "task.000009"],
    ])
      expect(await home.flowscope(...words)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(message),
      });
    expect(fs.readFileSync(file, "utf8")).toBe(spoilt);
    expect((await home.json("runs")).map((run) => run.id)).toContain(id);
  },
);

const UNRULY = source(`
const first = task({ name: "first" }, () => { log(process.pid); return 1; });
const deaf = task({ name: "deaf" }, () => { log("deaf"); while (!exists("mended")); });
export default campaign({ name: "unruly", settings: z.object({ fault: z.string() }), backends: { p: processes({ workers: 1 }) },
  async run({ settings: { fault } }) {
    await first();
    if (exists("mended")) return "well";
    if (fault === "loop") for (log("looping"); ; );
    if (fault === "exit") process.exit(3);
    if (fault === "rejection") { void Promise.reject(new Error("nobody listens")); await gate("never"); }
    if (fault === "memory") for (const hoard = []; ; ) hoard.push(new Array(1e6).fill(0.5));
    if (fault === "deaf") await deaf();
    return "well";
  } });`);

const workersEnd = (home) => until(() => !home.lines("log").filter(Number).some(isRunning));

test("campaigns that loop, exit or drop a rejection each end alone, leave no process, and resume", async () => {
  const home = workspace({ "c.ts": UNRULY });
  const running = home.start(["run", "c.ts", "--each", "fault=loop,exit,rejection,none", "--json"]);
  const looping = await running.id();
  await until(() => home.lines("log").includes("looping"));
  await home.flowscope("cancel", looping);
  const outcomes = (await running.ended).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(outcomes).toMatchObject([
    { status: "cancelled" },
    { status: "failed", error: { message: expect.stringContaining("process.exit(3)") } },
    { status: "failed", error: { message: "nobody listens" } },
    { status: "done" },
  ]);
  await workersEnd(home);
  home.write("mended");
  home.write("log");
  for (const { id } of outcomes.slice(0, 3)) expect((await home.json("resume", id)).result).toBe("well");
  expect(home.lines("log")).toEqual([]);
});

test("a detached campaign that runs out of memory ends alone, and resumes", async () => {
  const home = workspace({ "c.ts": UNRULY });
  const small = { NODE_OPTIONS: "--max-old-space-size=96" };
  await home.start(["run", "c.ts", "--each", "fault=memory,none", "--detach"], small).ended;
  const runs = await until(async () => {
    const listed = await home.json("runs");
    return listed.every(({ status }) => status !== "running") && listed;
  });
  expect(runs.map(({ status }) => status)).toEqual(["done", expect.stringMatching(/failed|interrupted/)]);
  await workersEnd(home);
  home.write("mended");
  expect((await home.json("resume", runs[1].id)).result).toBe("well");
  expect(home.lines("log")).toHaveLength(2);
});

test("a second Ctrl-C stops at once a run whose task does not listen, and leaves no process", async () => {
  const home = workspace({ "c.ts": UNRULY });
  const { child, output, ended } = home.start(["run", "c.ts", "--fault", "deaf"]);
  await until(() => home.lines("log").includes("deaf"));
  child.kill("SIGINT");
  await until(() => output.stderr.includes("Press Ctrl-C again"));
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  await workersEnd(home);
  home.write("mended");
  expect((await home.json("resume", "last")).result).toBe("well");
});

test("Ctrl-C while a campaign is loading leaves nothing behind", async () => {
  const home = workspace({ "c.ts": source('log("loading"); for (;;);') });
  const { child, ended } = home.start(["run", "c.ts"]);
  await until(() => home.lines("log").length);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, stderr: "Stopped while the campaign was loading.\n" });
  expect(fs.readdirSync(home.path(".flowscope", "runs"))).toEqual([]);
});
