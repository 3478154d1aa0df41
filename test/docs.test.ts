import fs from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";
import ts from "typescript";
import { expect, test } from "vitest";
import { createProgram } from "../engine/cli/program.ts";
import { testPython } from "./python/interpreter.ts";
import { ROOT, workspace } from "./workspace.ts";

const inDocs = fs
  .readdirSync(path.join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const pages = ["README.md", "CONTRIBUTING.md", ...inDocs].map((page) => {
  const tokens = new MarkdownIt().parse(fs.readFileSync(path.join(ROOT, page), "utf8"), {});
  const samples = (language: string) =>
    tokens.filter(({ type, info }) => type === "fence" && info === language);
  const links = tokens
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
  return { page, samples, links };
});

test("every TypeScript sample type-checks against the shipped types", () => {
  // The API page is itself made of those types.
  const samples = new Map(
    pages
      .filter(({ page }) => page !== "docs/api.md")
      .flatMap(({ page, samples }) =>
        samples("ts").map(({ map, content }) => [path.join(ROOT, `${page}-${map[0]}.mts`), content]),
      ),
  );
  const options = {
    strict: true,
    skipLibCheck: true,
    module: ts.ModuleKind.Preserve,
    target: ts.ScriptTarget.ES2023,
    types: ["node"],
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => samples.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...samples.keys()], options, host);
  expect(samples.size).toBeGreaterThan(0);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe("");
});

test("every command in a shell sample exists, and so do the project's files that it names", () => {
  const commands = createProgram().commands.map((command) => command.name());
  const scripts = Object.keys(JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8")).scripts);
  const text = pages.flatMap(({ samples }) => samples("sh").map(({ content }) => content)).join("\n");
  const found = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, word]) => word);
  expect(commands).toEqual(expect.arrayContaining(found(/(?:^|npx |\s)flowscope ([a-z]+)/gm)));
  expect(scripts).toEqual(expect.arrayContaining(found(/npm run (\S+)/g)));
  expect(
    found(/\s((?:examples|scripts|bench)\/\S+)/g).filter((file) => !fs.existsSync(path.join(ROOT, file))),
  ).toEqual([]);
});

test.each([["ts", "campaign.ts"], ...(testPython ? [["python", "campaign.py"]] : [])])(
  "the README's campaign in %s runs",
  async (language, file) => {
    const home = workspace({ [file]: pages[0].samples(language)[0].content });
    const { stdout } = await home.start(["run", file], { FLOWSCOPE_PYTHON: testPython }).ended;
    expect(Number(stdout)).toBeCloseTo(0.09);
  },
);

test.skipIf(!testPython)("the samples of the Python page run", async () => {
  const { samples } = pages.find(({ page }) => page === "docs/python.md")!;
  const [squares, graph, sim] = samples("python").map(({ content }) => content);
  const home = workspace({
    "squares.py": squares,
    "graph.py": graph,
    "sim.py": sim,
    "lattice.ts": samples("ts")[0].content,
  });
  const result = async (...words: string[]) =>
    (await home.json("run", ...words, "--python", testPython)).result;
  expect(await result("squares.py", "--points", "3")).toEqual({ count: 3 });
  expect(await result("graph.py")).toEqual({ x: 1, energy: 0.25 });
  expect(await result("lattice.ts")).toMatchObject({ a: 3.6 });
});

test("every link leads somewhere, and the README lists every page", () => {
  const broken = pages.flatMap(({ page, links }) =>
    links
      .filter(
        (link) =>
          !/^(https?:|#)/.test(link) && !fs.existsSync(path.join(ROOT, page, "..", link.split("#")[0])),
      )
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(pages[0].links).toEqual(expect.arrayContaining(inDocs));
});
