import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { modelServer, type Reply } from "../../test/model-server.ts";
import { describeWithPython, testPython } from "../../test/python/interpreter.ts";
import { DEMO, example, Workspace } from "../../test/workspace.ts";
import { soakTest } from "../../test/soak-only.ts";

const CAMPAIGN = example("ai-hpc-coupling-python", "campaign.py");

describeWithPython("the demo in Python", () => {
  let space: Workspace;
  let published: any;
  const run = (...flags: string[]) => space.json("run", CAMPAIGN, "--python", testPython, ...flags);

  async function expectSameAsTypeScript(id: string, flags: string[]) {
    const other = await space.json("run", DEMO, ...flags);
    const { verdict, differences, notes } = await space.json("compare", id, other.id);
    expect([verdict, differences]).toEqual(["same", []]);
    expect(notes.filter(({ area }) => ["state", "metrics"].includes(area))).toEqual([]);
  }

  beforeAll(async () => {
    space = new Workspace({});
    published = await run();
  });
  afterAll(() => space.remove());

  test("gives the published run, as the TypeScript demo does", async () => {
    const { id, result } = published;
    expect(result).toMatchObject({
      cycles: 5,
      simulations: 20,
      best_x: 2.76961,
      best_value: 0.0034089000906396953,
      service: { loads: 1, requests: 5, updates: 5 },
      execution: { retries: 1, max_compute_parallelism: 4 },
    });
    expect(JSON.parse(fs.readFileSync(`${space.runDir(id)}/campaign_summary.json`, "utf8"))).toEqual(result);
    await expectSameAsTypeScript(id, []);
  });

  soakTest("`direct` agrees with TypeScript's, down to the reasons for its rejections", async () => {
    const flags = [
      "--integration",
      "direct",
      "--agent-mode",
      "stubborn",
      "--pace",
      "0",
      "--compute-workers",
      "1",
    ];
    await expectSameAsTypeScript((await run(...flags)).id, flags);
  });

  test("a fork at step 8 with a radius of 0.6 ends elsewhere", async () => {
    const { result } = await space.json("fork", published.id, "--at", "8", "--state", "radius=0.6");
    expect(result).toMatchObject({ best_x: 2.705167, service: { loads: 2 } });
  });

  test("a live model's unusable answers are rejected by name", async () => {
    const good = JSON.stringify({
      candidates: [-1, 0, 1, 2],
      recommendation: "continue",
      next_strategy: "explore",
      rationale: "So.",
    });
    const script: ((name: string) => Reply)[] = [
      (name) => ({ call: { name, arguments: "{candidates" } }),
      (name) => ({ call: { name, arguments: good } }),
      () => ({ refusal: "I cannot advise on that." }),
      (name) => ({ call: { name, arguments: '{"recommendation": "con' }, finish: "length" }),
      (name) => ({ call: { name, arguments: '{"next_strategy": "wander"}' } }),
      (name) => ({ call: { name, arguments: good } }),
    ];
    const server = await modelServer((request) => script.shift()!(request.tools[0].function.name));
    const { result } = await run("--agent-mode", "live", "--base-url", server.url, "--max-cycles", "1");
    const decisions = result.agents.decisions.map(({ decision }) => decision);
    expect(decisions.map((one) => one.rejected_attempts.map(({ rejected_by }) => rejected_by))).toEqual([
      ["schema"],
      ["refusal", "truncation"],
      ["schema"],
    ]);
    expect(decisions[0].accepted_candidates).toEqual([-1, 0, 1, 2]);
    expect(server.requests[3]!.body.toString()).toContain("rejected (refusal): I cannot advise on that.");
  });

  test("rounds as `toFixed` does, ties included", () => {
    const values = [1 / 128, -1 / 128, 3 / 128, 2.8633335, -1e-9, 1e22];
    const script = `from science import round6; print([round6(x) for x in ${JSON.stringify(values)}])`;
    const printed = execFileSync(testPython, ["-B", "-c", script], { cwd: import.meta.dirname });
    expect(JSON.parse(printed.toString())).toEqual(values.map((x) => Number(x.toFixed(6)) + 0));
  });
});
