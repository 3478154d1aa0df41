import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { describeWithPython, testPython } from "../../../../test/python/interpreter.ts";
import { graphSource } from "../../../../test/sources.ts";
import { workspace, type Workspace } from "../../../../test/workspace.ts";
import { hideWrittenSecrets } from "../../../telemetry/written-secrets.ts";
import { begin, end, span, start, submit, traced, uid } from "../../../views/timeline/fixtures/traced.ts";
import { exportText } from "../export-text.ts";
import { code, table } from "./markdown.ts";
import { modelsSection } from "./models-section.ts";
import { coreHoursSection } from "./work-section.ts";

function git(space: Workspace, args: string[], input = "") {
  const who = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...who, ...args], { cwd: space.dir, input, encoding: "utf8" }).trim();
}

function repository(files: Record<string, string>) {
  const space = workspace(files);
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "First"],
  ])
    git(space, args);
  return space;
}

const exported = (space: Workspace, id: string, format: "methods" | "tasks" | "metrics") =>
  exportText(space.dir, [space.runDir(id)], format);

const CAMPAIGN = graphSource(`
import { metric as record } from "flowscope";
import { shift } from "./new physics.ts";
import "./local.ts";
import "./secrets.ts";
import "./huge.ts";
import "./windows.ts";
const grow = task({ name: "grow" }, (shift: number, by: number) => ({ x: shift + by, note: "=1+1" }));
export default campaign({ name: "c", settings: z.object({ cycles: z.number().default(1) }), backends: { i: inline() },
  async run({ settings }) {
    const graph = new StateGraph(z.object({ x: z.number() }))
      .addNode("grow", async ({ x }) => ({ x: (await grow(x, shift)).x })).addEdge(START, "grow").compile();
    let state = { x: 0 };
    for (let cycle = 0; cycle < settings.cycles; cycle++) record("x", (state = await runGraph(graph, state)).x);
  } });
`);

test("methods have the diff that ran, with no secret, and every resume, edit and fork", async () => {
  const space = repository({
    "lab/c.ts": CAMPAIGN,
    "lab/windows.ts": "export {};\n",
    ".gitignore": "local.ts\n",
  });
  const changed = {
    "lab/c.ts": `${CAMPAIGN}// A note with \`\`\` in it.\n`,
    "lab/new physics.ts": "export const shift = 0.1;",
  };
  for (const [name, text] of Object.entries(changed)) space.write(name, text);
  for (const name of ["local", "secrets"])
    space.write(`lab/${name}.ts`, 'export const word = "hush-hush";\n');
  space.write("lab/huge.ts", "// A line.\n".repeat(30_000));
  space.write("lab/windows.ts", "export {};\r\n");
  const { id } = await space.json("run", "lab/c.ts");

  git(space, ["checkout", "-q", "."]);
  space.delete("lab/new physics.ts");
  const first = await exported(space, id, "methods");
  git(space, ["apply"], /^````diff\n(.*?\n)````$/ms.exec(first)![1]);
  for (const [name, text] of Object.entries(changed))
    expect(fs.readFileSync(space.path(name), "utf8")).toBe(text);
  expect(first).toContain(
    `Git commit \`${git(space, ["rev-parse", "HEAD"])}\`, with 5 files not as committed.`,
  );
  expect(first).toMatch(
    /huge.ts` \| untracked, and not in the diff.*local.ts` \| ignored.*may hold secrets.*windows.ts` \| as committed/s,
  );
  expect(first).toMatch(/`@langchain\/langgraph 1\.\d+/);
  expect(first + JSON.stringify(space.journal(id))).not.toContain("hush");

  await space.json("resume", id, "--cycles", "2");
  const fork = await space.json("fork", id, "--at", "1", "--state", "x=10");
  const [parent, child] = [await exported(space, id, "methods"), await exported(space, fork.id, "methods")];
  expect(parent).toContain("1 resume, 0 edits of the state, and 1 fork");
  expect(parent).toContain("Start 2, a resume. Settings: `cycles = 2` in place of `cycles = 1`.");
  expect(parent).toContain(`Run \`${fork.id}\` was forked from this one before step 1.`);
  expect(child).toContain("0 resumes, 1 edit of the state, and 0 forks");
  expect(child).toMatch(
    new RegExp(
      `forked from \`${id}\` before step 1.*Start 3, the fork's first.*before step 1: \`x = 10\``,
      "s",
    ),
  );

  const tasks = (await exported(space, fork.id, "tasks")).split("\r\n");
  expect(tasks[0]).toMatch(/"superseded","args.shift","args.by","result.x","result.note"$/);
  expect(tasks[2]).toMatch(/,false,10,0.1,10.1,"'=1\+1"$/);
  expect(await exported(space, id, "metrics")).toMatch(
    /^\uFEFF"name","step","value".*\r\n"x",0,0.1,.*\r\n"x",1,0.2,/,
  );
});

describeWithPython("in Python", () => {
  test("a command's argv is recorded without its secrets, and an untracked module is in the diff", async () => {
    const space = repository({
      "c.py": `import os
from flowscope import campaign, command, processes
from words import WORD
@command
def say(word, *, times=1):
    os.environ["LATE_TOKEN"] = "set-in-the-worker"
    return {"argv": ["echo", word, times, os.environ["LATE_TOKEN"], "only-in-env"], "env": {"A_KEY": "only-in-env", "B": "unrecorded"}}
@campaign(name="c", backends={"p": processes(workers=1)})
async def c():
    await say(WORD, times=2.0)
`,
    });
    space.write("words.py", 'WORD = "a | b"\n');
    const { id } = await space.json("run", "c.py", "--python", testPython);
    const program = space.journal(id).find(({ t }) => t === "program");
    expect(program.argv).toEqual(["echo", "a | b", "2.0", "[LATE_TOKEN]", "[A_KEY]"]);
    expect(program.executable).toMatch(/^\/.*\/echo$/);
    const methods = await exported(space, id, "methods");
    expect(methods).toContain('+++ b/words.py\n@@ -0,0 +1 @@\n+WORD = "a | b"\n');
    expect(methods).toContain('`["echo","a \\| b",');
    expect(methods + JSON.stringify(space.journal(id))).not.toContain("unrecorded");
    expect(await exported(space, id, "tasks")).toMatch(/"args.word","args.times".*"a \| b",2.0,/s);
  });
});

test("core-hours weigh every ended attempt by its cores, and say what they leave out", () => {
  const hour = 3_600_000;
  const data = traced([
    begin(0, "slurm"),
    ...[1, 2, 3].map((number) => submit(0, uid(number))),
    start(0, uid(1), { cpus: 32 }),
    { t: "retry", at: hour / 2, uid: uid(1), error: "lost" },
    start(hour, uid(1), { attempt: 2, cpus: 32 }),
    end(40 * hour, uid(1)),
    start(0, uid(2), { slots: 4 }),
    end(hour, uid(2), "failed"),
    start(0, uid(3)),
  ]);
  expect(coreHoursSection(data).join("\n")).toMatch(
    /^1,268 core-hours\..*a pilot's idle time.*1 attempt still running/ms,
  );
});

test("a model's tokens are summed, and a call with none is not taken for zero", () => {
  const chat = (model: string, tokens = {}) => ({
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": model,
    ...tokens,
  });
  const used = { "gen_ai.usage.input_tokens": 1000, "gen_ai.usage.output_tokens": 20 };
  const calls = [chat("a", used), chat("a", used), chat("b")].map((about, n) =>
    span(`s${n}`, null, n, n + 1, about),
  );
  const text = modelsSection(traced([begin(0), ...calls]), { read: () => undefined } as any).join("\n");
  expect(text).toMatch(
    /`a`.*\| 2 \| 2,000 \| 40 \|\n.*`b`.*\| 1 \| not measured \| not measured \|\n.*lower bounds/,
  );
});

test("users' text stays code, and secrets that are written out are hidden", () => {
  expect(table(["a"], [[code("`x`|<b>\n# y")]])).toContain("| `` `x`\\|<b>\\n# y `` |");
  const written = [
    'apiKey: "S"',
    "token: str = 'S'",
    'environ["MP_KEY"] = "S"',
    "postgres://me:S@db/x",
    "key(sk-S)",
  ];
  for (const line of written)
    expect(hideWrittenSecrets(line.replace("S", "0123456789abcdef"))).not.toContain("0123");
  const harmless = 'key: "formation_energy", max_tokens = 100000000, tokenizer = "bert-base-uncased"';
  expect(hideWrittenSecrets(harmless)).toBe(harmless);
});
