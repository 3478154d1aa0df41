import fs from "node:fs";
import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { source } from "../../test/sources.ts";
import { soakTest } from "../../test/soak-only.ts";
import { example, ROOT, until, workspace } from "../../test/workspace.ts";

const verdicts = ({ criteria }: any) =>
  Object.fromEntries(criteria.map((row: any) => [row.number, row.verdict]));

test(
  "the report measures nine criteria, and the adapter alone supplies two",
  { timeout: 600_000 },
  async () => {
    const space = workspace();
    const { result } = await space.json("run", example("substitution"), "--output-dir", space.path("out"));
    const odd = result.criteria.filter(({ verdict }: any) => verdict !== "both");
    expect(odd).toMatchObject([
      { number: 6, verdict: "flowgentic", direct: { measured: expect.stringContaining("@langchain/core") } },
      {
        number: 7,
        verdict: "flowgentic",
        direct: { measured: expect.stringMatching(/9 task; .*record: 0; accept spans: 0/) },
      },
    ]);
    expect(result.criteria).toHaveLength(9);
    const versions = new Map(
      (await space.json("runs")).map(({ id, settings }: any) => [id, settings.integration]),
    );
    const report = space.lines("out/substitution.md");
    for (const { number, verdict, runs } of result.criteria) {
      expect(runs.map((id: string) => versions.get(id))).toEqual(["flowgentic", "direct"]);
      expect(report.find((line) => line.startsWith(`| ${number} |`))).toContain(
        `| ${verdict} | ${runs.join(", ")} |`,
      );
    }
  },
);

test("a cancelled experiment has shown its trials, and cancels their runs", async () => {
  const space = workspace();
  fs.cpSync(`${ROOT}/examples`, space.dir, {
    recursive: true,
    filter: (file) => !file.endsWith(".flowscope"),
  });
  space.write(
    "ai-hpc-coupling/campaign.ts",
    source(`const wait = task({ name: "wait" }, async () => { log("began"); await gate("never", taskContext().signal); });
      export default campaign({ name: "held", backends: { i: inline() }, settings: z.object({ integration: z.string(),
        agentMode: z.string(), pace: z.number() }).partial(), run: () => wait() });`),
  );
  const running = space.start(["run", "substitution/campaign.ts"]);
  const run = await openRun(await running.id(), { workspace: space.dir });
  await until(() => space.lines("ai-hpc-coupling/log").length === 2);
  expect(run.components().map(({ args, state }) => [...args, state].join())).toEqual([
    "corrects,flowgentic,running",
    "corrects,direct,running",
  ]);
  expect(run.metrics()).toMatchObject([{ name: "scenarios left", value: 6 }]);
  await run.cancel();
  expect((await space.json("runs")).map(({ status }: any) => status)).toEqual(Array(3).fill("cancelled"));
});

/** The report on a copy of the examples in which one version's module has been edited. */
async function broken(version: string, addition: string, only: number[]) {
  const space = workspace();
  fs.cpSync(`${ROOT}/examples`, space.dir, {
    recursive: true,
    filter: (file) => !file.endsWith(".flowscope"),
  });
  const module = `ai-hpc-coupling/integrations/${version}.ts`;
  space.write(module, fs.readFileSync(space.path(module), "utf8") + addition);
  return (await space.json("run", "substitution/campaign.ts", "--only", JSON.stringify(only))).result;
}

soakTest("a wrong backend changes the row of resources", async () => {
  const edit = `const { tool: right } = integration;
    integration.tool = (work, options) => right(work.with({ backend: "ai" }), options);`;
  const report = await broken("direct", edit, [2, 4, 5]);
  expect(verdicts(report)).toEqual({ 2: "both", 4: "both", 5: "flowgentic" });
  expect(report.criteria[2].direct.measured).toContain("compute: none (due: 4 task)");
});

soakTest("a retry around a node makes 24 attempts where 8 are due", async () => {
  const edit = `integration.node = (name, fn) =>
    asNode(name, (state) => fn(state).catch(() => fn(state)).catch(() => fn(state)));`;
  const report = await broken("flowgentic", edit, [3, 8]);
  expect(verdicts(report)).toEqual({ 3: "direct", 8: "both" });
  expect(report.criteria[0].flowgentic.measured).toContain("failing simulations: 24 (due: 8)");
});

soakTest(
  "a feedback list shared between attempts changes the row of results",
  { timeout: 600_000 },
  async () => {
    const edit = `const { settle } = integration;
    const shared = [];
    integration.settle = (planning) =>
      settle({ ...planning, propose: (feedback) => (shared.push(...feedback), planning.propose(shared)) });`;
    const report = await broken("direct", edit, [1, 2]);
    expect(verdicts(report)).toEqual({ 1: "flowgentic", 2: "both" });
    expect(report.criteria[0].direct.measured).toMatch(/asks: 0 then 1 or 1 or .* \(due: 0 then 1\)/);
  },
);
