// Runs the manual's samples as its pages tell a reader to.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { pages, readPage } from "./manual.ts";
import { testPython } from "./python/interpreter.ts";
import { soakOnly } from "./soak-only.ts";
import { ROOT, workspace, type Workspace } from "./workspace.ts";

const ENV = { FLOWSCOPE_PYTHON: testPython };
const LANGUAGES = [["ts", "ts"], ...(testPython ? [["python", "py"]] : [])];

const samplesOf = (page: string, language: string) =>
  readPage(page)
    .samples(language)
    .map(({ content }) => content);

async function succeed(home: Workspace, ...words: string[]) {
  const { code, stdout, stderr } = await home.start(words, ENV).ended;
  expect(code, `flowscope ${words.join(" ")}\n${stderr}`).toBe(0);
  return stdout;
}

/** A blank line parts the diff's hunks. One that is for another file changes nothing. */
function patched(source: string, diff: string) {
  const hunks = diff.trimEnd().split("\n\n");
  return hunks.reduce((text, hunk) => {
    const without = (sign: string) =>
      hunk
        .split("\n")
        .filter((line) => !line.startsWith(sign))
        .map((line) => line.slice(1))
        .join("\n");
    return text.replace(without("+"), without("-"));
  }, source);
}

test.each(LANGUAGES)("Getting started leads from a graph in %s to a fork", async (language, ending) => {
  const file = `graph.${ending}`;
  const home = workspace();
  let printed = "";
  let source = "";
  for (const { info, content } of readPage("docs/getting-started.md").fences) {
    if (info === language) source = content;
    if (info === "diff") source = patched(source, content);
    home.write(file, source);
    // The install, `doctor` and `open` have tests of their own.
    for (const [, command, result] of content.matchAll(
      /^npx flowscope (?!doctor|open)(.+?)(?: +# (.+))?$/gm,
    )) {
      printed = await succeed(home, ...command.replace("graph.py", file).split(" "));
      if (result) expect(JSON.parse(printed)).toEqual(JSON.parse(result));
    }
  }
  expect(printed.match(/done( \(reused\))?(?= +1 )/g)).toEqual(["done (reused)", "done (reused)", "done"]);
});

test.each(LANGUAGES)("the README's campaign in %s runs", async (language, ending) => {
  const file = `campaign.${ending}`;
  const home = workspace({ [file]: samplesOf("README.md", language)[0] });
  expect(Number(await succeed(home, "run", file))).toBeCloseTo(0.09);
});

test.skipIf(!testPython)("the samples of the Python page run", async () => {
  const [squares, graph, sim] = samplesOf("docs/python.md", "python");
  const [lattice] = samplesOf("docs/python.md", "ts");
  const home = workspace({ "squares.py": squares, "graph.py": graph, "sim.py": sim, "lattice.ts": lattice });
  const result = async (...words: string[]) => JSON.parse(await succeed(home, "run", ...words));
  expect(await result("squares.py", "--points", "3")).toEqual({ count: 3 });
  expect(await result("graph.py")).toEqual({ x: 1, energy: 0.25 });
  expect(await result("lattice.ts")).toMatchObject({ a: 3.6 });
});

const ELSEWHERE = [
  // Run above.
  "README.md",
  "docs/getting-started.md",
  "docs/python.md",
  // Declarations only.
  "docs/api.md",
  // These need a cluster with modules, and other projects' instrumentations.
  "docs/clusters.md",
  "docs/opentelemetry.md",
];

/** The files that samples take for granted. */
const SURROUNDINGS = {
  "anneal.py": 'import shutil\nshutil.copy("start.xyz", "end.xyz")',
  "melt.xyz": "1\n\nCu 0 0 0\n",
  "campaign.py": `from dataclasses import dataclass
from flowscope import campaign, metric, task

@task
def square(x): return x * x

@dataclass
class Settings:
    points: int = 4
    policy: str = "greedy"

@campaign
async def squares(settings: Settings):
    metric("loss", sum([await square(x) for x in range(settings.points)]))`,
  "campaign.ts": `import { campaign } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { z } from "zod";
import { graph } from "./chat.ts";
export default campaign({
  name: "chats",
  settings: z.object({ points: z.number() }),
  async run({ settings }) {
    for (let point = 0; point < settings.points; point++) await runGraph(graph, { messages: ["Hello"] });
  },
});`,
  "chat.ts": `import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
export const graph = new StateGraph(MessagesAnnotation)
  .addNode("reply", () => ({ messages: [{ role: "ai", content: "Hot" }] }))
  .addEdge("__start__", "reply")
  .compile();`,
};

/** The run that a page's samples read. */
const EARLIER_RUN: Record<string, string[]> = {
  "docs/comparing-runs.md": ["campaign.py", "--tag", "paper"],
  "docs/python-client.md": ["campaign.py", "--tag", "paper"],
  "docs/conversations.md": ["chat.ts", "--messages", "And tin?"],
};

/** Campaigns and graphs are run, a plain script goes to Node, and any other sample is a notebook's cell. */
async function runSample(home: Workspace, ending: string, source: string) {
  const file = `sample.${ending}`;
  if (source.includes("Flow.create")) {
    home.write("script.mjs", transformSync(source, { loader: "ts" }).code);
    fs.mkdirSync(home.path("node_modules"));
    fs.symlinkSync(ROOT, home.path("node_modules", "flowscope"));
    await promisify(execFile)(process.execPath, ["script.mjs"], { cwd: home.dir });
  } else if (/^(@campaign|export default campaign|export const graph)/m.test(source)) {
    home.write(file, source);
    await succeed(home, "run", file, ...(source.includes("temperature:") ? ["--temperature", "300"] : []));
  } else {
    home.write(file, `${ending === "py" ? "#" : "//"} %%\n${source}`);
    await succeed(home, "notebook", file);
  }
}

const others = pages
  .filter(({ page }) => !ELSEWHERE.includes(page))
  .flatMap(({ page, samples }) =>
    LANGUAGES.flatMap(([language, ending]) =>
      samples(language).map(({ map, content }) => ({ page, line: map![0] + 1, ending, content })),
    ),
  );

for (const { page, line, ending, content } of soakOnly(...others))
  test(`the sample at ${page}:${line} runs`, async () => {
    const home = workspace(SURROUNDINGS);
    if (EARLIER_RUN[page]) await succeed(home, "run", ...EARLIER_RUN[page]);
    // A page's later Python samples go on from its first one's imports.
    const imports = ending === "py" ? samplesOf(page, "python")[0].match(/^(import|from) .*\n/gm) : [];
    await runSample(home, ending, [...(imports ?? []), content].join(""));
    for (const { id, status } of await home.json("runs"))
      if (status === "running") await succeed(home, "cancel", id);
  });
