import fs from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openRun } from "../dist/api.js";
import { PUBLISHED } from "./published.ts";
import { soakOnly, soakTest } from "./soak-only.ts";
import { DEMO, Workspace } from "./workspace.ts";

const home = new Workspace();
let flowgentic, direct;

beforeAll(async () => {
  const { stdout, code } = await home.flowscope(
    "run",
    DEMO,
    "--each",
    "integration=flowgentic,direct",
    "--json",
  );
  expect(code).toBe(0);
  [flowgentic, direct] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
});
afterAll(() => home.remove());

const quick = (...flags) => home.json("run", DEMO, "--pace", "0", ...flags);
const plans = ({ result }) => result.agents.decisions.filter(({ agent }) => agent === "planner");

test("both versions give the published numbers", () => {
  expect([flowgentic.result.integration, direct.result.integration]).toEqual(["flowgentic", "direct"]);
  for (const run of [flowgentic, direct]) {
    const { result } = run;
    expect(result).toMatchObject(PUBLISHED);
    expect(result.service.loads).toBe(1);
    expect(result.execution.max_compute_parallelism).toBe(4);
    expect(plans(run).map(({ decision }) => decision.accepted_candidates)).toEqual([
      [-4, -1.333333, 1.333333, 4],
      [1.8, 3.266667, 4.733333, 6.2],
      [2.056667, 2.863334, 3.67, 4.476667],
      [2.197834, 2.641501, 3.085167, 3.528834],
      [2.513392, 2.598798, 2.684204, 2.76961],
    ]);
    const strategies = result.agents.decisions.flatMap(({ decision }) => decision.next_strategy ?? []);
    expect(strategies).toEqual(["explore", "explore", "balanced", "exploit", "exploit"]);
    expect(result.execution.events).toHaveLength(45);
    expect(result.agents.decisions).toHaveLength(15);
    expect(result.execution.events.slice(0, 9).map(({ name, cycle }) => `${name} ${cycle}`)).toEqual([
      "surrogate.propose 0",
      "agent.planner 0",
      ...[0, 1, 2, 3].map((index) => `simulation[${index}] 0`),
      "surrogate.update 0",
      "agent.analyst 0",
      "agent.supervisor 1",
    ]);
    const written = fs.readFileSync(`${home.runDir(run.id)}/campaign_summary.json`, "utf8");
    expect(JSON.parse(written)).toEqual(result);
  }
});

test("compare finds the two versions the same", async () => {
  const { code, stdout } = await home.flowscope("compare", flowgentic.id, direct.id);
  expect(stdout).toContain("the same");
  expect(code).toBe(0);
});

soakTest("a smaller budget follows the same rules, and compare names where it departs", async () => {
  const small = await home.json("run", DEMO, "--budget", "10");
  expect(small.result).toMatchObject({
    cycles: 3,
    simulations: 10,
    best_x: 2.863334,
    stop_reason: "simulation budget exhausted",
  });
  const { code, stdout } = await home.flowscope("compare", flowgentic.id, small.id);
  expect(stdout).toMatch(/First difference:\n.*cycle 2.*reason_about_plan.*expected: 4 vs 2/);
  expect(code).toBe(1);
});

test("a cycle has 14 components on their backends, and simulations run on threads of their own", async () => {
  const { id, result } = await quick("--max-cycles", "1");
  expect(result.stop_reason).toBe("maximum cycles reached");
  const { components } = await home.json("show", id);
  expect(components.map(({ kind, name, backend }) => `${kind} ${name} ${backend}`)).toEqual([
    "service load_surrogate ai",
    "block planner_agent null",
    "task query_surrogate ai",
    "task reason_about_plan ai",
    "block simulation_executor null",
    ...Array(4).fill("task run_simulation compute"),
    "block analyst_agent null",
    "task update_surrogate ai",
    "task reason_about_evidence ai",
    "block supervisor_agent null",
    "task coordinate_agents ai",
  ]);
  expect(new Set(components.map(({ uid }) => uid)).size).toBe(14);
  const rows = (await openRun(flowgentic.id, { workspace: home.dir })).components();
  const workers = rows
    .filter(({ name }) => name === "run_simulation")
    .map(({ history }) => history[0].worker);
  expect([...new Set(workers)]).toEqual(Array(4).fill(expect.stringMatching(/^thread \d+$/)));
});

test.each([["corrects", "accepted", 1] as const, ...soakOnly(["stubborn", "fallback", 2] as const)])(
  "in mode %s both versions settle the plan alike",
  async (mode, disposition, rejections) => {
    const settings = ["--agent-mode", mode, "--max-cycles", "2", "--pace", "0"];
    const { stdout } = await home.flowscope(
      "run",
      DEMO,
      ...settings,
      "--each",
      "integration=flowgentic,direct",
      "--json",
    );
    const [adapted, plain] = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(plans(adapted)).toEqual(plans(plain));
    for (const { decision } of plans(adapted)) {
      expect(decision.disposition).toBe(disposition);
      expect(decision.rejected_attempts.map(({ rejected_by }) => rejected_by)).toEqual(
        Array(rejections).fill("within_bounds"),
      );
    }
    const recorded = async ({ id }) => (await openRun(id, { workspace: home.dir })).decisions();
    expect((await recorded(adapted)).map((one) => one.disposition)).toEqual([disposition, disposition]);
    expect(await recorded(plain)).toEqual([]);
  },
);

test("the OTLP export is one nested trace, with no values in it", async () => {
  const { stdout } = await home.flowscope("export", flowgentic.id, "--format", "otlp");
  const requests = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const spans = requests.flatMap(({ resourceSpans = [] }) =>
    resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)),
  );
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  const lineage = (span) =>
    span ? [...lineage(spans.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
  expect(lineage(spans.find(({ name }) => name === "task reason_about_plan")).slice(1)).toEqual([
    "invoke_workflow ai_hpc_cycle",
    "block planner_agent",
    "accept planner",
    "accept.attempt planner",
    "task reason_about_plan",
  ]);
  expect(stdout.match(/gen_ai\.evaluation\.result/g)).toHaveLength(15);
  expect(stdout).not.toContain("2.76961");
});

test("a fork with a new radius runs only its own simulations, and needs nothing of its parent", async () => {
  const before = fs.readFileSync(`${home.runDir(direct.id)}/journal.jsonl`);
  const fork = await home.json("fork", direct.id, "--at", "8", "--state", "radius=0.6");
  expect(fork.result).toMatchObject({
    cycles: 4,
    simulations: 16,
    best_x: 2.705167,
    uncertainty: expect.closeTo(0.1815, 9),
  });
  expect(fork.result.service).toMatchObject({ loads: 2, requests: 4, updates: 4 });
  expect(fs.readFileSync(`${home.runDir(direct.id)}/journal.jsonl`).equals(before)).toBe(true);
  expect((await home.flowscope("delete", direct.id)).code).toBe(0);
  const simulations = (await home.json("show", fork.id)).components.filter(
    ({ name }) => name === "run_simulation",
  );
  expect(simulations.map(({ reused }) => reused)).toEqual([...Array(8).fill(true), ...Array(8).fill(false)]);
});
