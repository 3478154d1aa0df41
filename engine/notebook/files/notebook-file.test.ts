import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { newCell, newNotebook } from "../document/document.ts";
import { formatNotebook, parseNotebook } from "./notebook-file.ts";

const SEEDED = { seed: 6, numRuns: 300 };
const brief = ({ cells }) => cells.map(({ kind, source }) => [kind, source]);

const line = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom(
    "",
    " ",
    "// %%",
    "%% [markdown]",
    "  //%% x",
    "// \\%%",
    "// ---",
    "// text",
    "#!/bin/x",
    "# %%",
    "# ---",
    "# \\%%",
    "%time x",
    "# %time x",
    "%%time",
    "%%bash -s",
    "  !ls",
    "x = !ls",
    "# rm it",
    "a\u2028// %%",
  ),
);
const text = fc.array(line, { maxLength: 5 }).map((lines) => lines.join("\n"));
const json = fc
  .dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }))
  .map((value) => JSON.parse(JSON.stringify(value)));
const output = fc.oneof(
  fc.record({ output_type: fc.constant("stream"), name: fc.constant("stdout"), text }),
  fc.record({
    output_type: fc.constantFrom("display_data", "execute_result"),
    data: fc.record({ "text/plain": text, "application/json": json, "image/png": fc.base64String() }),
    metadata: json,
  }),
  fc.record({
    output_type: fc.constant("error"),
    ename: text,
    evalue: text,
    traceback: fc.array(text, { maxLength: 2 }),
  }),
);
const cell = fc
  .tuple(fc.constantFrom("code", "markdown", "raw"), text, json, fc.array(output, { maxLength: 2 }))
  .map(([kind, source, metadata, outputs]) => ({
    ...newCell(kind, source),
    metadata,
    outputs: kind === "code" ? outputs : [],
  }));
const notebook = fc.record({ cells: fc.array(cell, { maxLength: 4 }), metadata: json });

describe("properties", () => {
  test("an .ipynb gives back all that was put in it", () => {
    fc.assert(
      fc.property(notebook, (book) => {
        const { cells, metadata } = parseNotebook(formatNotebook(book, "a.ipynb"), "a.ipynb");
        expect({ metadata, cells: cells.map(({ stored }) => stored.read) }).toEqual(book);
      }),
      SEEDED,
    );
  });

  test.each(["a.ts", "a.py"])(
    "%s gives back each cell, less the blank lines around it, and saves to the same text",
    (name) => {
      const trim = (source: string) => (source.trim() === "" ? "" : source.replace(/^\s*\n|\n\s*$/g, ""));
      fc.assert(
        fc.property(notebook, (book) => {
          const written = formatNotebook(book, name);
          const read = parseNotebook(written, name);
          expect(brief(read)).toEqual(book.cells.map(({ kind, source }) => [kind, trim(source)]));
          expect(formatNotebook(read, name)).toBe(written);
        }),
        SEEDED,
      );
    },
  );

  test.each(["a.ts", "a.py"])("any text can be read as %s, and is saved as it was", (name) => {
    fc.assert(
      fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
        const content = lines.join("\n");
        expect(formatNotebook(parseNotebook(content, name), name)).toBe(content);
      }),
      SEEDED,
    );
  });

  test("a damaged .ipynb is read, or refused with its name, and nothing else is thrown", () => {
    const patch = fc.constantFrom("", "null", "[]", "{}", "1", '"x"', ",", "}", "\n");
    let refused = 0;
    fc.assert(
      fc.property(notebook, fc.nat(), patch, (book, place, inserted) => {
        const tokens = formatNotebook(book, "a.ipynb").split(/("(?:\\.|[^"\\])*"|\[\]|\{\})/);
        const damaged = tokens.with(place % tokens.length, inserted).join("");
        try {
          formatNotebook(parseNotebook(damaged, "a.ipynb"), "a.ipynb");
        } catch (error) {
          expect(error).toMatchObject({
            name: "InputError",
            message: expect.stringMatching(/^a\.ipynb[: ]/),
          });
          refused++;
        }
      }),
      SEEDED,
    );
    expect(refused).toBeGreaterThan(100);
  });
});

test.each([
  ['{\n "cells": [\n  {"a": tru}', "a.ipynb:3:9: it is not JSON"],
  [
    '{"nbformat": 4, "cells": [{"cell_type": "code", "source": "", "outputs": [{"output_type": "stream"}]}]}',
    "a.ipynb: cell 1, outputs[0].name",
  ],
  ['{"nbformat": 3, "worksheets": []}', "jupyter nbconvert"],
  ['{"name": "a package"}', "is not a notebook"],
  ["{\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> theirs\n}", "a.ipynb:2: a merge conflict"],
])("the message for %j names the place or the fix", (content, message) => {
  expect(() => parseNotebook(content, "a.ipynb")).toThrow(message);
});

test("unknown keys, attachments and 64-bit numbers survive a save", () => {
  const cell =
    '{"cell_type": "markdown", "source": "9007199254740993", "attachments": {"a.png": {"image/png": "AA=="}}, "mine": 1}';
  const content = `{"nbformat": 4, "cells": [${cell}], "metadata": {"id": 9007199254740993}, "ours": 2}`;
  const book = parseNotebook(content, "a.ipynb");
  book.cells[0].source += "!";
  const saved = formatNotebook({ ...book, metadata: { ...book.metadata, more: 1 } }, "a.ipynb");
  expect(saved).toContain('"id":9007199254740993,');
  expect(JSON.parse(saved)).toMatchObject({
    ours: 2,
    cells: [{ ...JSON.parse(cell), source: ["9007199254740993!"] }],
  });
});

test("missing and repeated ids are replaced, and the rest are kept", () => {
  const cells = [undefined, "x", "x", "no good"].map((id) => ({ id, cell_type: "raw", source: [] }));
  const ids = parseNotebook(JSON.stringify({ nbformat: 4, cells }), "a.ipynb").cells.map(({ id }) => id);
  expect([ids[1], new Set(ids).size, ids.every((id) => /^\w+$/.test(id))]).toEqual(["x", 4, true]);
});

test("a percent file keeps its header, its markers' titles and its line endings", () => {
  const lines = [
    "// ---",
    "// jupyter:",
    "//   x: 1",
    "// ---",
    "",
    "import a from 'a';",
    "",
    '// %% Title [markdown] tags=["t"]',
    "// # Head",
    "//",
    "// text",
    "",
    "//%%",
    "a;",
    "",
  ];
  const book = parseNotebook(lines.join("\r\n"), "a.ts");
  expect(brief(book)).toEqual([
    ["code", "import a from 'a';"],
    ["markdown", "# Head\n\ntext"],
    ["code", "a;"],
  ]);
  expect(formatNotebook(book, "a.ts")).toBe(lines.join("\r\n"));
  book.cells[1].kind = "raw";
  expect(formatNotebook(book, "a.ts")).toContain('// %% Title [raw] tags=["t"]');
});

test("code that was typed under a Markdown cell stays code", () => {
  const book = parseNotebook("// %% [markdown]\n// text\nrun();", "a.ts");
  expect(brief(book)).toEqual([
    ["markdown", "text"],
    ["code", "run();"],
  ]);
  book.cells[1].source = "// Go.\nrun();";
  expect(formatNotebook(book, "a.ts")).toBe("// %% [markdown]\n// text\n// %%\n// Go.\nrun();");
  expect(formatNotebook(newNotebook([newCell("code", "")]), "a.ts")).toBe("// %%\n");
});
