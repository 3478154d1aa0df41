import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { createProgram } from "../engine/cli/program.ts";
import { inDocs, pages } from "./manual.ts";
import { ROOT } from "./workspace.ts";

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

test("every file or folder of the project that the text names exists", () => {
  const missing = pages.flatMap(({ page, codeSpans }) =>
    codeSpans
      .filter((text) =>
        /^(engine|renderer|electron|python|examples|test|e2e|bench|scripts)\/[\w./-]+$/.test(text),
      )
      .filter((file) => !fs.existsSync(path.join(ROOT, file)))
      .map((file) => `${page}: ${file}`),
  );
  expect(missing).toEqual([]);
});

function leadsSomewhere(page: string, link: string) {
  const [file, anchor] = link.split("#");
  const target = file ? path.join(page, "..", file) : page;
  if (!anchor) return fs.existsSync(path.join(ROOT, target));
  return pages.find((one) => one.page === target)?.anchors.includes(anchor);
}

test("every link leads to a file or a heading, and the README lists every page", () => {
  const broken = pages.flatMap(({ page, links }) =>
    links
      .filter((link) => !/^https?:/.test(link) && !leadsSomewhere(page, link))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(pages[0].links).toEqual(expect.arrayContaining(inDocs));
});
