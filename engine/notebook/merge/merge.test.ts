import fc from "fast-check";
import { expect, test } from "vitest";
import { newCell } from "../document/document.ts";
import { mergeCells } from "./merge-cells.ts";
import { versionOf } from "./versions.ts";
import { mergeLines, mergeTyping } from "./merge-text.ts";

test.each([
  ["a\nb\nc", "A\nb\nc", "a\nb\nC", "A\nb\nC"],
  ["a\nb", "A\nb", "a\nB", "A\nB"],
  ["a", "a\nb", "z\na", "z\na\nb"],
  ["a", "b", "b", "b"],
  ["x = 1", "x = 15", "x = 12", null],
  ["a", "a\nb", "a\nc", null],
])("lines of %j, changed to %j and to %j, merge to %j", (base, ours, theirs, merged) => {
  expect(mergeLines(base, ours, theirs)).toBe(merged);
});

test("typing is merged by whole characters, and clashes only where both replace the same", () => {
  expect(mergeTyping("😀", "😀a", "😁")).toBe("😁a");
  expect(mergeTyping("abcd", "ad", "abd")).toBe("ad");
  expect(mergeTyping("one", "two", "six")).toBeNull();
});

/** Each step is a list of texts that is saved, but for the last, which is not. */
function merge(first: string[], steps: string[][], theirs: string[]) {
  let ours = first.map((source) => newCell("code", source, source.split(" ")[0]));
  const versions = [];
  for (const step of steps) {
    versions.push(versionOf(ours));
    ours = step.map((source) => newCell("code", source, source.split(" ")[0]));
  }
  const read = theirs.map((source) => newCell("code", source));
  const merged = mergeCells({ versions, ours, theirs: read, isScript: true, running: undefined });
  const flags = ["fromOlderCopy", "replacesOurs"].filter((flag) => merged[flag]);
  return { ...merged, texts: merged.cells.map(({ source }) => source), flags };
}

// A cell's first word is its id.
test.each([
  ["edits of two cells", [["a 2", "b 1"]], ["a 1", "b 2"], ["a 2", "b 2"], []],
  ["a clash", [["a 2", "b 1"]], ["a 3", "b 1"], ["a 2", "a 3", "b 1"], []],
  ["an edit of what they removed", [["a 2", "b 1"]], ["b 1"], ["a 2", "b 1"], []],
  ["a removal of what they edited", [["b 1"]], ["a 2", "b 1"], ["a 2", "b 1"], []],
  ["our move and their new cell", [["b 1", "a 1"]], ["a 1", "c", "b 1"], ["b 1", "a 1", "c"], []],
  ["their move and our new cell", [["a 1", "c", "b 1"]], ["b 1", "a 1"], ["b 1", "a 1", "c"], []],
])("with unsaved changes: %s", (_, steps, theirs, texts, flags) => {
  expect(merge(["a 1", "b 1"], steps, theirs)).toMatchObject({ texts, flags });
});

test.each([
  ["an older copy lacks an edit", ["a 2", "b 1"], ["a 1", "b 2"], ["a 2", "b 2"], ["fromOlderCopy"]],
  [
    "an older copy lacks a line",
    ["a 1\nx", "b 1"],
    ["y\na 1", "b 1"],
    ["y\na 1\nx", "b 1"],
    ["fromOlderCopy"],
  ],
  ["an older copy lacks a cell", ["a 1", "c", "b 1"], ["a 1", "b 2"], ["a 1", "c", "b 2"], ["fromOlderCopy"]],
  ["an older copy lacks a move", ["b 1", "a 1"], ["a 1", "b 2"], ["b 2", "a 1"], ["fromOlderCopy"]],
  ["an older copy has a removed cell", ["b 1"], ["a 1", "b 2"], ["b 2"], ["fromOlderCopy"]],
  [
    "they change our new line",
    ["a 1\nf(1)", "b 1"],
    ["a 1\nf(2)", "b 1"],
    ["a 1\nf(2)", "b 1"],
    ["replacesOurs"],
  ],
  ["they put the first version back", ["a 2", "c", "b 1"], ["a 1", "b 1"], ["a 1", "b 1"], ["replacesOurs"]],
  ["they go on from ours", ["a 2", "b 1"], ["a 2", "b 2"], ["a 2", "b 2"], []],
])("after a save: %s", (_, saved, theirs, texts, flags) => {
  expect(merge(["a 1", "b 1"], [saved, saved], theirs)).toMatchObject({ texts, flags });
});

test("a cell with no id is still itself when it is rewritten, or edited beside a new one", () => {
  const first = ["a 1", "b = max(xs)", "c 1"];
  const ids = (theirs: string[]) => merge(first, [first], theirs).cells.map(({ id }) => id);
  expect(ids(["a 1", "other", "c 1"])).toEqual(["a", "b", "c"]);
  expect(ids(["a 2", "new", "b = max(ys)", "c 1"])).toEqual(["a", expect.any(String), "b", "c"]);
});

test("no line that either side wrote is lost without a word, and no cell is there twice", () => {
  const steps = fc.array(fc.tuple(fc.constantFrom("add", "edit", "replace", "remove", "move"), fc.nat(9)), {
    maxLength: 3,
  });
  fc.assert(
    fc.property(steps, steps, steps, fc.boolean(), (savedSteps, unsavedSteps, theirSteps, isStale) => {
      let words = 0;
      const change = (cells: string[], list: [string, number][]) =>
        list.reduce((texts, [what, where]) => {
          const [at, word] = [where % (texts.length || 1), `w${words++}`];
          if (what === "add" || texts.length === 0) return texts.toSpliced(at, 0, word);
          if (what === "edit")
            return texts.with(at, `${texts[at].split("\n")[0].replace(/ ?$/, " ")}\n${word}`);
          if (what === "replace") return texts.with(at, `${texts[at].split(" ")[0]} ${word}`);
          return [...(what === "move" ? [texts[at]] : []), ...texts.toSpliced(at, 1)];
        }, cells);
      const first = ["a 1", "b 1", "c 1"];
      const saved = change(first, savedSteps);
      const [ours, theirs] = [change(saved, unsavedSteps), change(isStale ? first : saved, theirSteps)];
      const { cells, texts, replacesOurs } = merge(first, [saved, ours], theirs);
      const written = (...lists: string[][]) => lists.join().match(/w\d+/g) ?? [];
      const unsaved = written(ours, theirs).filter((word) => !written(saved).includes(word));
      const savedOnly = isStale && !replacesOurs ? written(ours) : [];
      expect(written(texts)).toEqual(expect.arrayContaining([...unsaved, ...savedOnly]));
      expect(new Set(cells.map(({ id }) => id)).size).toBe(cells.length);
    }),
    { seed: 22, numRuns: 400 },
  );
});
