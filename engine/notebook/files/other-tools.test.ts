// Files that nbformat, Jupytext or a person wrote.
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { languageOf, newCell } from "../document/document.ts";
import { formatNotebook, parseNotebook } from "./notebook-file.ts";

const fixture = (name: string) => fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
const brief = ({ cells }) => cells.map(({ kind, source }) => [kind, source]);
const onWindows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

const BY_HAND = [
  "#!/usr/bin/env node\n// A licence.\nimport a from 'a';\n\n\n",
  "//%%   Load  \n\n\nconst x = 1;   \n\t\n",
  "// %% [md]\n// A title\n//No space\n\n  //   indented\n//\nrun();\n",
  "  // %%\n// %%\nlast()",
].join("");
const LATER = `{"nbformat":4,"nbformat_minor":9,"metadata":{},"cells":[{"id":"a","cell_type":"sketch","strokes":[1.0]},
  {"id":"b","cell_type":"code","metadata":{},"source":"1 + 1","outputs":[{"output_type":"sound"}],"execution_count":null}]}`;
const FILES = [
  ["a.ipynb", fixture("nbformat-4.4.ipynb")],
  ["a.ipynb", fixture("nbformat-4.5.ipynb")],
  ["a.ipynb", onWindows(fixture("nbformat-4.5.ipynb").replace(/^ +/gm, "$&$&"))],
  ["a.ipynb", LATER],
  ["a.py", fixture("jupytext.py.txt")],
  ["a.py", onWindows(fixture("jupytext.py.txt"))],
  ["a.py", fixture("jupytext-quoted.py.txt")],
  ["a.ts", fixture("jupytext.ts.txt")],
  ["a.ts", BY_HAND],
];

test.each(["jupytext.py.txt", "jupytext-quoted.py.txt"])("%s has the cells that it was made from", (name) => {
  const [script, source] = [parseNotebook(fixture(name), "a.py"), parseNotebook(FILES[1][1], "a.ipynb")];
  expect(brief(script)).toEqual(brief(source));
  expect([languageOf(script), languageOf(source)]).toEqual(["python", "python"]);
});

test("magics are written as Jupytext writes them", () => {
  const script = parseNotebook(fixture("jupytext.py.txt"), "a.py");
  const cells = script.cells.map(({ kind, source }) => newCell(kind, source));
  const written = formatNotebook({ ...script, cells }, "a.py");
  expect(written.replaceAll("\\%%", "%%")).toBe(
    fixture("jupytext.py.txt").replace(' tags=["parameters"]', "").replace("return y\n\n", "return y\n"),
  );
});

test("in a script written by hand, a comment that reads as a shell command stays a comment", () => {
  const { cells } = parseNotebook("# %%\n# rm old results\n# why?\n# %time f()\n", "a.py");
  expect(cells[0].source).toBe("# rm old results\n# why?\n%time f()");
});

test("a string that is never closed does not swallow the cells below it", () => {
  expect(parseNotebook('# %%\nx = """\n# %%\ny\n', "a.py").cells).toHaveLength(2);
});

test("an edit of one line changes that line of the file and no other", () => {
  const edits = [
    [0, "1 / 0", "2 / 0"],
    [1, "'scale': 1.0}\"\n   ]\n  }", "'scale': 1.5}\"\n   ]\n  }"],
    [2, "import math", "import cmath"],
    [3, "1 + 1", "2"],
    [4, "echo $1", "echo $2"],
    [4, "The fit.", "A fit."],
    [4, "graph TD", "graph LR"],
    [5, "import math", "import cmath"],
    [6, "Strain of Cu", "Strain of Ag"],
    [8, "A title", "The title"],
    [8, "x = 1", "x = 2"],
  ] as const;
  for (const [which, from, to] of edits) {
    const [name, text] = FILES[which];
    const book = parseNotebook(text, name);
    const [before, after] = [from, to].map((part) => part.split('"')[0]);
    const cell = book.cells.find(({ source }) => source.includes(before));
    cell.source = cell.source.replace(before, () => after);
    const expected = which === 3 ? text.replace('"1 + 1"', '["2"]') : text.replace(from, () => to);
    expect(formatNotebook(book, name)).toBe(expected);
  }
});

test("whatever is edited, added, moved or removed, the other cells keep their bytes", () => {
  const source = fc.constantFrom("", "x", "// note\ny", "# note\n\n%time z", "%%bash\nls", "// %%\n# %%");
  const kind = fc.constantFrom("code", "markdown", "raw");
  const what = fc.constantFrom("write", "retype", "add", "move", "remove", "clear");
  const steps = fc.array(fc.tuple(what, fc.nat(), fc.nat(), kind, source), { maxLength: 4 });
  fc.assert(
    fc.property(fc.constantFrom(...FILES), steps, ([name, text], steps) => {
      const book = parseNotebook(text, name);
      expect(formatNotebook(book, name)).toBe(text);
      const untouched = new Set(book.cells);
      for (const [what, which, where, kind, source] of steps) {
        const cell = book.cells[which % book.cells.length];
        if (!cell) break;
        if (what === "move" || what === "remove") book.cells = book.cells.filter((other) => other !== cell);
        if (what === "move" || what === "add")
          book.cells.splice(
            where % (book.cells.length + 1),
            0,
            what === "add" ? newCell(kind, source) : cell,
          );
        else untouched.delete(cell);
        if (what === "write") cell.source = source;
        if (what === "retype") cell.kind = kind;
        if (what === "clear") Object.assign(cell, { outputs: [], count: null });
      }
      const saved = formatNotebook(book, name);
      const read = parseNotebook(saved, name);
      expect(brief(read)).toEqual(brief(book));
      for (const cell of untouched) expect(saved).toContain(cell.stored.text);
      expect(
        saved.startsWith(book.stored.head) && (book.cells.length === 0 || saved.endsWith(book.stored.tail)),
      ).toBe(true);
      if (text === FILES[0][1]) expect(saved).not.toMatch(/^ {3}"id"/m);
    }),
    { seed: 5, numRuns: 600 },
  );
});

test("an output with millions of escapes is read", () => {
  const html = "\n".repeat(8_000_000);
  const cells = [{ cell_type: "raw", source: "", metadata: { html } }];
  expect(
    parseNotebook(JSON.stringify({ nbformat: 4, cells }), "a.ipynb").cells[0].metadata.html,
  ).toHaveLength(8_000_000);
});

test("kinds of cell and output from a later nbformat are shown as such, and in a known version are damage", () => {
  const [sketch, code] = parseNotebook(LATER, "a.ipynb").cells;
  expect(sketch).toMatchObject({ kind: "raw", laterType: "sketch" });
  expect(code.outputs).toMatchObject([{ data: { "text/plain": expect.stringContaining('"sound"') } }]);
  expect(() => parseNotebook(LATER.replace(":9", ":5"), "a.ipynb")).toThrow("cell 1, cell_type");
});
