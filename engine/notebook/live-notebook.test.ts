import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { workspace } from "../../test/workspace.ts";
import { code, ipynb, percent, sources } from "./fixtures/notebook-texts.ts";
import { openWorkspace } from "./fixtures/open-notebook.ts";

test("opening writes nothing and runs nothing; an edit is saved by itself, with all metadata and the file's mode", async () => {
  const original = ipynb(
    [code("a", "require('fs').writeFileSync('ran', '')", { metadata: { tags: ["x"] } })],
    { lab: { pi: [1] } },
  );
  const { open, read, folder } = openWorkspace({ "a.ipynb": original });
  fs.chmodSync(folder.path("a.ipynb"), 0o660);
  const book = await open("a.ipynb");
  await book.act({ t: "save" });
  expect([read("a.ipynb"), book.status.kernel, fs.readdirSync(folder.dir)]).toEqual([
    original,
    "off",
    ["a.ipynb"],
  ]);
  await book.write("a", "2");
  await book.until(() => !book.status.unsaved);
  expect(JSON.parse(read("a.ipynb"))).toMatchObject({
    metadata: { lab: { pi: [1] } },
    cells: [{ source: ["2"], metadata: { tags: ["x"] } }],
  });
  expect([fs.readdirSync(folder.dir), fs.statSync(folder.path("a.ipynb")).mode & 0o777]).toEqual([
    [".flowscope", "a.ipynb"],
    0o660,
  ]);
});

test("a cell that was made Markdown, or removed, comes back with its outputs", async () => {
  const outputs = [{ output_type: "stream", name: "stdout", text: "kept" }];
  const book = await openWorkspace({ "a.ipynb": ipynb([code("a", "1", { outputs }), code("b", "2")]) }).open(
    "a.ipynb",
  );
  await book.act({ t: "retype", id: "a", kind: "markdown" }, { t: "retype", id: "a", kind: "code" });
  await book.act({ t: "remove", id: "a" });
  expect(sources(book)).toEqual(["2"]);
  await book.act({ t: "place", id: "a", at: 1, kind: "code", source: "1" });
  expect([sources(book), book.cell("a").outputs]).toEqual([["2", "1"], outputs]);
});

test("two windows see each other's edits, and when they collide both texts are kept", async () => {
  const { open } = openWorkspace({ "a.ipynb": ipynb([code("a", "base")]) });
  const [left, right] = [await open("a.ipynb"), await open("./a.ipynb")];
  await left.write("a", "left");
  await right.write("a", "right");
  await left.until(() => left.cells.length === 2);
  expect([sources(left), sources(right)]).toEqual([
    ["right", "left"],
    ["right", "left"],
  ]);
  expect(left.status.notice).toMatch("Both versions are kept");
});

test("a change on disk is followed when nothing would be lost", async () => {
  const { open, folder } = openWorkspace({ "a.ts": "// %%\none\n// %%\ntwo" });
  const book = await open("a.ts");
  const [first] = book.known.order;
  folder.write("a.ts", "");
  await book.until(() => book.status.conflict);
  expect(sources(book)).toEqual(["one", "two"]);
  folder.write("a.ts", "// %%\nzero\n// %%\none");
  await book.until(() => sources(book)[0] === "zero");
  expect([book.known.order[1], book.status.conflict]).toEqual([first, null]);
});

async function inConflict() {
  const opened = openWorkspace({ "a.ts": "// %%\nbase\n" });
  const book = await opened.open("a.ts");
  opened.folder.write("a.ts", "");
  await book.act({ t: "write", id: book.known.order[0], source: "ours", base: "base" }, { t: "save" });
  expect([book.status.conflict, opened.read("a.ts")]).toEqual(["a.ts was emptied on disk.", ""]);
  return { ...opened, book };
}

test.each([
  ["ours", ["ours"], []],
  ["theirs", [], []],
  ["both", [], ["// %%\nours\n"]],
])("a file that is emptied under an edit waits for the user, who keeps %s", async (keep, kept, copies) => {
  const { book, read, folder } = await inConflict();
  await book.act({ t: "resolve", keep });
  expect([sources(book), read("a.ts"), book.status.conflict]).toEqual([kept, percent(...kept), null]);
  expect(fs.readdirSync(folder.dir).slice(2).map(read)).toEqual(copies);
});

test("a host that closes in a conflict puts its version beside the file", async () => {
  const { notebooks, read } = await inConflict();
  const said = vi.spyOn(console, "error").mockImplementationOnce(() => {});
  await notebooks.close();
  expect(said).toHaveBeenCalledWith(expect.stringContaining("is in a.unsaved-1.ts"));
  expect([read("a.ts"), read("a.unsaved-1.ts")]).toEqual(["", "// %%\nours\n"]);
});

test("a file that is damaged or removed while it is open is left so, until the user saves over it", async () => {
  const { open, folder, read } = openWorkspace({ "a.ipynb": ipynb([code("a", "1")]) });
  const book = await open("a.ipynb");
  folder.write("a.ipynb", '{\n "cells": [,');
  await book.until(() => book.status.conflict);
  expect([book.status.conflict, sources(book)]).toEqual([
    expect.stringMatching(/^a\.ipynb:2:12: it is not JSON/),
    ["1"],
  ]);
  fs.rmSync(folder.path("a.ipynb"));
  await book.until(() => book.status.conflict.includes("removed"));
  await book.act({ t: "resolve", keep: "ours" });
  expect(JSON.parse(read("a.ipynb")).cells[0].source).toBe("1");
});

test("a notebook in another language can be read, and says why it cannot run or change", async () => {
  const book = await openWorkspace({
    "p.ipynb": ipynb([code("a", "print(1)")], { kernelspec: { language: "julia" } }),
  }).open("p.ipynb");
  expect([sources(book), book.status.foreign]).toEqual([
    ["print(1)"],
    expect.stringContaining("written in julia"),
  ]);
  expect(() => book.act({ t: "run", ids: ["a"] })).toThrow("runs only TypeScript");
  expect(() => book.write("a", "")).toThrow("runs only TypeScript");
});

test("notebooks are found and made, and none is made over another", async () => {
  const { host } = openWorkspace({
    "a/b.ts": "//%%\n1",
    "plain.ts": "5 %% 2",
    ".ipynb_checkpoints/c.ipynb": "",
  });
  expect([host.createNotebook(" new/é 1 "), host.createNotebook("p.ts")]).toEqual(["new/é 1.ipynb", "p.ts"]);
  expect(() => host.createNotebook("plain.ts")).toThrow("exists already");
  expect(await host.notebookFiles()).toEqual(["a/b.ts", "new/é 1.ipynb", "p.ts"]);
});

test("a source file is saved only over the version that was read", () => {
  const { host, read } = openWorkspace({ "c.ts": "one" });
  const { version } = host.readSource("c.ts");
  expect(() => host.saveSource("c.ts", "é".repeat(600_000), version)).toThrow("was not saved");
  expect(host.saveSource("c.ts", "two", version).saved).toBe(true);
  expect(host.saveSource("c.ts", "three", version)).toMatchObject({ saved: false, text: "two" });
  expect(read("c.ts")).toBe("two");
});

test("no function reaches a file outside the workspace, by .., by an absolute path or through a link", async () => {
  const outside = workspace({ "other.ts": "// %%\noutside" });
  const { host, folder, open } = openWorkspace({ "in/other.ts": "// %%\ninside" });
  fs.symlinkSync(outside.dir, folder.path("folder"));
  fs.symlinkSync(outside.path("other.ts"), folder.path("link.ts"));
  for (const file of [
    `../${outside.dir.split("/").at(-1)}/other.ts`,
    outside.path("other.ts"),
    "folder/other.ts",
    "link.ts",
    "folder/new/new.ts",
  ]) {
    const code = { file, cell: null, text: "" };
    const calls = [
      () => host.notebookChanges(file, 0),
      () => host.actOnNotebook(file, []),
      () => host.createNotebook(file),
      () => host.renameNotebook(file, "free.ts"),
      () => host.renameNotebook("in/other.ts", file),
      () => host.notebookHistory(file),
      () => host.notebookVersion(file, "1-edits.ts"),
      () => host.readSource(file),
      () => host.readPicture("a.ts", path.relative(folder.dir, path.resolve(folder.dir, file))),
      () => host.saveSource(file, "", ""),
      () => host.diagnostics(code),
      () => host.completions(code, 0),
      () => host.explain(code, 0, null),
    ];
    for (const call of calls) expect(call).toThrow("is outside");
    await expect(host.deleteNotebook(file)).rejects.toThrow("is outside");
  }
  expect(await host.notebookFiles()).toEqual(["in/other.ts"]);

  const book = await open("in/other.ts");
  fs.rmSync(folder.path("in"), { recursive: true });
  fs.symlinkSync(outside.dir, folder.path("in"));
  await book.act({ t: "save" }, { t: "resolve", keep: "ours" });
  expect([sources(book), book.status.saveProblem]).toEqual([
    ["inside"],
    expect.stringContaining("is outside"),
  ]);
  expect([fs.readdirSync(outside.dir), outside.lines("other.ts")]).toEqual([
    ["other.ts"],
    ["// %%", "outside"],
  ]);
});
