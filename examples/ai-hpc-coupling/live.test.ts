import fs from "node:fs";
import { expect, test } from "vitest";
import { RunRecord } from "../../engine/store/runs/run-record.ts";
import { loopback } from "../../test/loopback.ts";
import { modelServer, type Reply } from "../../test/model-server.ts";
import { soakOnly } from "../../test/soak-only.ts";
import { DEMO, workspace, type Workspace } from "../../test/workspace.ts";

const KEY = "sk-test-0123456789abcdef";
const NO_KEYS = { OPENAI_API_KEY: "", OPENROUTER_API_KEY: "" };
const usage = { input: 100, output: 10 };
const GOOD = {
  candidates: [-1, 0, 1, 2],
  recommendation: "continue",
  next_strategy: "explore",
  rationale: "So.",
};

async function runLive(folder: Workspace, flags: string[], env = {}) {
  const args = [
    "run",
    DEMO,
    "--agent-mode",
    "live",
    "--model",
    "m",
    "--max-cycles",
    "1",
    "--pace",
    "0",
    "--json",
  ];
  const ended = await folder.start([...args, "--compute-workers", "1", ...flags], { ...NO_KEYS, ...env })
    .ended;
  return { ...ended, run: ended.stdout && JSON.parse(ended.stdout) };
}

function everythingKept(folder: Workspace) {
  const files = fs.readdirSync(folder.path(".flowscope"), { recursive: true, withFileTypes: true });
  return files
    .flatMap((file) => (file.isFile() ? fs.readFileSync(`${file.parentPath}/${file.name}`, "utf8") : []))
    .join();
}

const rejections = (run) =>
  run.result.agents.decisions.map(({ decision }) =>
    decision.rejected_attempts?.map((one) => one.rejected_by),
  );

test.each(["flowgentic", ...soakOnly("direct")])(
  "%s rejects unusable answers by name, and counts their tokens",
  async (integration) => {
    const script: ((name: string) => Reply)[] = [
      (name) => ({ call: { name, arguments: '{"candidates": [1, ' }, usage }),
      (name) => ({ call: { name, arguments: JSON.stringify(GOOD) }, usage }),
      () => ({ refusal: "I cannot advise on that.", usage }),
      (name) => ({ call: { name, arguments: '{"recommendation": "con' }, finish: "length", usage }),
      (name) => ({ call: { name, arguments: '{"next_strategy": "wander"}' }, usage }),
      (name) => ({ call: { name, arguments: JSON.stringify(GOOD) } }),
    ];
    const server = await modelServer((request) => script.shift()!(request.tools[0].function.name));
    const folder = workspace({
      ".env": `\ufeff# Keys\r\n \r\nexport OPENROUTER_API_KEY = "${KEY}"\r\n`,
      "prices.json": '{ "m": { "input": 10, "output": 100 } }',
    });
    const { run } = await runLive(folder, [
      "--provider",
      "openrouter",
      "--base-url",
      server.url,
      "--integration",
      integration,
    ]);

    expect(run).toMatchObject({ status: "done", result: { simulations: 4, agents: { model: "m" } } });
    expect(rejections(run)).toEqual([["schema"], ["refusal", "truncation"], ["schema"]]);
    expect(run.result.agents.decisions[0].decision.accepted_candidates).toEqual(GOOD.candidates);
    expect(run.result.agents.decisions[1].decision.disposition).toBe("fallback");
    expect(server.requests[3]!.body.toString()).toContain("rejected (refusal): I cannot advise on that.");
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(6).fill(`Bearer ${KEY}`),
    );
    expect(everythingKept(folder)).not.toContain(KEY);

    const { usage: counted } = await folder.json("show", run.id);
    expect(counted.run).toMatchObject({ calls: 6, unmeasured: 1, input: 500, output: 50, cost: 0.01 });
    expect(counted.cycles[0]).toEqual(counted.run);
    expect(counted.nodes).toMatchObject({
      planner_agent: { input: 200 },
      supervisor_agent: { input: 100, unmeasured: 1 },
    });
    const decisions = new RunRecord(folder.runDir(run.id)).tables.all("decisions");
    const perDecision = decisions.map(({ id, name }) => [name, counted.decisions[id].input]);
    const due = [
      ["planner", 200],
      ["analyst", 200],
      ["supervisor", 100],
    ];
    expect(perDecision).toEqual(integration === "direct" ? [] : due);
  },
);

test("Ollama is asked for the schema, and a count that it leaves out is not zero", async () => {
  const text = JSON.stringify(GOOD);
  const script: Reply[] = [
    { text: '{"cand', finish: "length", usage },
    { text, usage },
    { text: "Sure!", usage },
    { text },
    { text, usage },
  ];
  const server = await modelServer(() => script.shift()!);
  const folder = workspace();
  const { run } = await runLive(folder, [
    "--provider",
    "ollama",
    "--base-url",
    server.url,
    "--temperature",
    "0.5",
  ]);
  expect(rejections(run)).toEqual([["truncation"], ["schema"], undefined]);
  expect(JSON.parse(server.requests[0]!.body.toString())).toMatchObject({
    model: "m",
    format: { required: ["candidates", "rationale"] },
    options: { temperature: 0.5 },
  });
  expect((await folder.json("show", run.id)).usage.run).toMatchObject({
    calls: 5,
    unmeasured: 1,
    input: 400,
    cost: null,
  });
});

test("an HTTP failure fails the run at once, and a key that the server quotes is not kept", async () => {
  const server = await modelServer((_request, headers) => ({
    status: 503,
    text: `Busy, ${headers.authorization}`,
  }));
  const folder = workspace();
  const { code, stdout, stderr } = await runLive(folder, ["--base-url", server.url], { OPENAI_API_KEY: KEY });
  expect([code, server.requests.length]).toEqual([1, 1]);
  expect(stdout).toContain("503 Busy, Bearer [OPENAI_API_KEY]");
  expect(stdout + stderr + everythingKept(folder)).not.toContain(KEY);
});

test("a server that answers with a page is named", async () => {
  const server = await loopback((_request, response) => response.end("<html>Please log in</html>"));
  const { stderr } = await runLive(workspace(), ["--base-url", server.url]);
  expect(stderr).toContain(`${server.url} sent something other than a chat completion`);
});

test("a missing key is named before anything runs", async () => {
  const server = await modelServer(() => ({}));
  const { code, stderr } = await runLive(workspace(), ["--provider", "openrouter", "--base-url", server.url]);
  expect([code, server.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain("OPENROUTER_API_KEY is not set");
});
