import fs from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { DiskFiles } from "../journal/disk-files.ts";
import { mergeLabels, readLabels } from "../projection/labels.ts";
import { changeLabels } from "./labels-file.ts";

const SEEN = { name: "first", tags: ["old", "keep"], note: "Converged." };
const both = (one: object, other: object) =>
  mergeLabels(mergeLabels(SEEN, { ...SEEN, ...one }, SEEN), { ...SEEN, ...other }, SEEN);

test("two edits of the same labels are both kept", () => {
  expect(both({ name: "best" }, { note: "Redo." })).toEqual({ ...SEEN, name: "best", note: "Redo." });
  expect(both({ tags: ["keep", "a"] }, { tags: ["old", "keep", " b"] }).tags).toEqual(["keep", "a", "b"]);
  expect(both({ note: "Converged. Fast." }, { note: "Converged. Cheap." }).note).toBe(
    "Converged. Fast.\nCheap.",
  );
  expect(both({ note: "Wrong." }, { note: "" }).note).toBe("Wrong.");
  expect(both({ name: "a" }, { name: "b" })).toMatchObject({ name: "b", note: "Converged.\nAlso named: a" });
  expect(both({ name: "a", note: "x" }, { name: "a", note: "x" })).toEqual({ ...SEEN, name: "a", note: "x" });
});

test("one edit alone stands as it was typed", () => {
  const typed = { name: "", tags: ["keep", "new", "old"], note: "" };
  expect(mergeLabels(SEEN, typed, SEEN)).toEqual(typed);
  expect(mergeLabels(SEEN, { name: "n", tags: ["x"] }, {})).toEqual({ ...SEEN, name: "n", tags: ["x"] });
});

test("a writer waits for another's draft, and takes away one that a crash has left", () => {
  const home = workspace({ ".labels-crashed": "" });
  changeLabels(home.dir, { tags: ["a"] }, { tags: [] });
  changeLabels(home.dir, { tags: ["b"] }, { tags: [] });
  expect(readLabels(new DiskFiles(home.dir)).tags).toEqual(["a", "b"]);
  expect(fs.readdirSync(home.dir)).toEqual(["labels.json"]);
});

test("labels past a limit are refused, and the earlier ones stay", () => {
  const { dir } = workspace();
  const largest = { name: "n".repeat(500), tags: ["t".repeat(500)], note: "x".repeat(100_000) };
  changeLabels(dir, largest);
  expect(() => changeLabels(dir, { name: `${largest.name}n` })).toThrow("at most 500 characters");
  expect(() => changeLabels(dir, { tags: ["t".repeat(501)] })).toThrow("at most 500 characters");
  expect(() => changeLabels(dir, { tags: Array.from({ length: 201 }, (_, n) => `t${n}`) })).toThrow(
    "at most 200",
  );
  expect(() => changeLabels(dir, { note: `${largest.note}x` })).toThrow("at most 100,000 characters");
  expect(readLabels(new DiskFiles(dir))).toEqual(largest);
});
