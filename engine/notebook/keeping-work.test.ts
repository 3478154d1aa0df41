// Other editors, other windows, renames and restarts, none of which may cost the user any work.
import fs from "node:fs";
import { glob } from "tinyglobby";
import { expect, test } from "vitest";
import { ROOT } from "../../test/workspace.ts";
import { code, ipynb, percent, sources } from "./fixtures/notebook-texts.ts";
import { openWorkspace } from "./fixtures/open-notebook.ts";

const SAVE = { t: "save" };
const printed = (text: string) => ({
  outputs: [{ output_type: "stream", name: "stdout", text }],
  execution_count: 1,
});
/** The host looks at the file whenever a window asks. */
const look = (book) => book.act({ t: "dismiss" }).then(() => book.act());

test.each([
  ["a.ts", percent],
  ["a.ipynb", (...texts) => ipynb(texts.map((text, n) => code(`c${n}`, text)))],
  ["no-ids.ipynb", (...texts) => ipynb(texts.map((text) => code(undefined, text))).replace(":5,", ":4,")],
])(
  "another editor saves an older copy of %s: both edits are shown, and saved on a word",
  async (name, text) => {
    const { open, folder, read } = openWorkspace({ [name]: text("a = 1", "b = 1") });
    const book = await open(name);
    const { order } = book.known;
    await book.write(order[0], "a = 2");
    await book.act(SAVE);
    folder.write(name, text("a = 1", "b = 2"));
    await look(book);
    expect([sources(book), book.known.order, book.status.conflictKind]).toEqual([
      ["a = 2", "b = 2"],
      order,
      "older copy",
    ]);
    expect(read(name)).toBe(text("a = 1", "b = 2"));
    await book.act({ t: "resolve", keep: "ours" });
    expect([read(name).replace(/\[("a = 2")\]/, "$1"), book.status.conflict]).toEqual([
      text("a = 2", "b = 2"),
      null,
    ]);
  },
);

test("a file that is put back is followed with a notice, whose undo brings back text and outputs", async () => {
  const original = ipynb([code("a", "1")]);
  const { open, folder, host, read } = openWorkspace({ "a.ipynb": original });
  const book = await open("a.ipynb");
  folder.write("a.ipynb", ipynb([code("a", "1"), code("b", "hours()", printed("42"))]));
  await look(book);
  await book.write("a", "2");
  await book.act(SAVE);
  folder.write("a.ipynb", original);
  await look(book);
  expect([sources(book), book.status.notice]).toEqual([["1"], expect.stringContaining("changed on disk")]);
  expect(host.notebookHistory("a.ipynb")[0]).toMatchObject({
    id: book.status.undoneBy,
    reason: expect.stringContaining("on disk"),
  });
  await book.act({ t: "restore", version: book.status.undoneBy }, SAVE);
  expect([sources(book), book.result("b").printed]).toEqual([["2", "hours()"], "42"]);
  expect(read("a.ipynb")).toContain("42");
  expect(() => host.notebookVersion("a.ipynb", "../../a.ipynb")).toThrow("no longer kept");
});

test("the history keeps the last 30 versions, where git does not see them", async () => {
  const { open, host, read } = openWorkspace({ "a.ipynb": ipynb([code("a", "")]) });
  await open("a.ipynb");
  for (let n = 0; n < 33; n++)
    host.actOnNotebook("a.ipynb", [
      { t: "write", id: "a", source: `${n + 1}`, base: `${n || ""}` },
      { t: "clear", ids: [] },
    ]);
  const kept = host.notebookHistory("a.ipynb").map(({ id }) => host.notebookVersion("a.ipynb", id)[0].source);
  expect([kept.length, kept[0], kept.at(-1), read(".flowscope/.gitignore")]).toEqual([30, "33", "4", "*\n"]);
});

test("outputs outlast an outside edit, while their cell prints and after; the kernel outlasts a rename and not a deletion", async () => {
  const waiting = `import fs from "node:fs"; const kept = 7; console.log("one");
    while (!fs.existsSync("gate")) await new Promise((resolve) => setTimeout(resolve, 10)); console.log("two");`;
  const theirs = (text: string) => ipynb([code("a", waiting), code("b", text)]);
  const { open, folder, host, read } = openWorkspace({ "a.ipynb": theirs("1") });
  const book = await open("a.ipynb");
  await book.act({ t: "run", ids: ["a"] });
  await book.until(() => book.result("a").printed);
  await book.act(SAVE);
  folder.write("a.ipynb", theirs("2"));
  await look(book);
  expect([book.cell("b").source, book.result("a").printed]).toEqual(["2", "one\n"]);
  folder.write("gate", "");
  await book.idle();
  await book.act(SAVE);
  folder.write("a.ipynb", theirs("typeof kept"));
  await look(book);
  expect([book.cell("b").source, book.result("a").printed]).toEqual(["typeof kept", "one\ntwo\n"]);

  await book.act(SAVE);
  fs.mkdirSync(folder.path("old"));
  fs.renameSync(folder.path("a.ipynb"), folder.path("old/b.ipynb"));
  await book.until(() => book.status.file === "old/b.ipynb");
  expect(book.status.conflict).toBeNull();
  expect(() => host.renameNotebook("old/b.ipynb", "c.ts")).toThrow("must still end in .ipynb");
  expect(host.renameNotebook("old/b.ipynb", "c")).toBe("c.ipynb");
  expect((await book.rerun("b")).value).toBe("'number'");
  expect(host.notebookHistory("c.ipynb").length).toBeGreaterThan(0);

  expect((await book.rerun("b", " ")).outputs).toEqual([]);
  expect(book.cell("b")).toMatchObject({ outdated: null, count: null });

  fs.rmSync(folder.path("c.ipynb"));
  const fresh = await open(host.createNotebook("c"));
  expect([sources(fresh), fresh.status.kernel, fresh.variables]).toEqual([[""], "off", []]);
  await fresh.act({ t: "restore", version: host.notebookHistory("c.ipynb")[0].id }, SAVE);
  expect(read("c.ipynb")).toContain("two\\n");
  await host.deleteNotebook("c.ipynb");
  expect(await host.notebookFiles()).toEqual([]);
  expect(() => host.notebookChanges("c.ipynb", 0)).toThrow("There is no file");
});

test("a file that is removed and comes back is the same notebook, and an unrelated one of its name is not merged with it", async () => {
  const { open, folder } = openWorkspace({ "a.ts": percent("one", "two") });
  const book = await open("a.ts");
  const [first] = book.known.order;
  for (const [texts, isSame] of [
    [["one"], true],
    [["other"], false],
  ] as const) {
    fs.rmSync(folder.path("a.ts"));
    await look(book);
    expect(book.status.conflictKind).toBe("removed");
    folder.write("a.ts", percent(...texts));
    await look(book);
    expect([sources(book), book.status.conflict, book.known.order[0] === first]).toEqual([
      texts,
      null,
      isSame,
    ]);
  }
});

test("two windows that type in one cell, each unaware of the other, leave one cell with both texts", async () => {
  const { open, host } = openWorkspace({ "a.ipynb": ipynb([code("a", "x;")]) });
  const book = await open("a.ipynb");
  const type = (base: string, key: string) => (
    host.actOnNotebook("a.ipynb", [{ t: "write", id: "a", base, source: base + key }]),
    base + key
  );
  let [left, right] = ["x;", "x;"];
  for (let n = 0; n < 4; n++) [left, right] = [type(left, "left"[n]), type(right, "1234"[n])];
  await book.act();
  expect([sources(book), book.status.notice]).toEqual([["x;1234left"], null]);
});

test("a request is taken once, and not at all if it was made for another opening", async () => {
  const { open, host } = openWorkspace({ "a.ipynb": ipynb([code("a", "x")]) });
  const book = await open("a.ipynb");
  const edit = [{ t: "write", id: "a", base: "x", source: "xy" }] as any;
  expect(host.actOnNotebook("a.ipynb", edit, { session: "earlier", window: "w", number: 1 })).toBeNull();
  expect((await host.notebookChanges("a.ipynb", 999, "earlier")).cells).toMatchObject([{ source: "x" }]);
  const request = { session: book.session, window: "w", number: 1 };
  host.actOnNotebook("a.ipynb", edit, request);
  await book.act({ t: "write", id: "a", base: "xy", source: "xyz" });
  host.actOnNotebook("a.ipynb", edit, request);
  await book.act({ t: "remove", id: "a", base: "xy" });
  expect(sources(book)).toEqual(["xyz"]);
});

test("a copy takes outputs, metadata and attachments to another notebook, and so does text that is merged", async () => {
  const attachments = { "a.png": { "image/png": "AA==" } };
  const text = { cell_type: "markdown", id: "m", source: "![](attachment:a.png)", metadata: {}, attachments };
  const cells = [code("a", "1", { ...printed("kept"), metadata: { tags: ["x"] } }), text];
  const { open, read } = openWorkspace({ "a.ipynb": ipynb(cells), "b.ipynb": ipynb([]) });
  const [from, to] = [await open("a.ipynb"), await open("b.ipynb")];
  await from.act(
    { t: "copy", id: "a", clip: "1" },
    { t: "copy", id: "m", clip: "2" },
    { t: "clear", ids: ["a"] },
  );
  const paste = (id: string, clip?: string) => ({
    t: "place",
    id,
    at: 9,
    kind: "markdown",
    source: "",
    clip,
  });
  await to.act(paste("p", "1"), paste("q", "2"), paste("r"), { t: "attach", id: "r", from: "q" }, SAVE);
  expect(JSON.parse(read("b.ipynb")).cells).toMatchObject([
    { ...cells[0], id: "p" },
    { ...text, id: "q" },
    { attachments },
  ]);
});

test("a text past the limit is refused with the rest of its request", async () => {
  const book = await openWorkspace({ "a.ipynb": ipynb([code("a", ""), code("b", "2")]) }).open("a.ipynb");
  const write = (length: number) => ({ t: "write", id: "a", base: "", source: "x".repeat(length) });
  expect(() => book.act({ t: "remove", id: "b" }, write(500_001))).toThrow("at most 500,000 characters");
  expect(() => book.act({ ...write(500_001), t: "place", id: "c", at: 0, kind: "code" })).toThrow("at most");
  await book.act(write(500_000));
  expect(sources(book).map(({ length }) => length)).toEqual([500_000, 1]);
});

test("an example's file is left alone when its outputs change or an empty cell is added at its end, until it is edited", async () => {
  const original = ipynb([code("a", "1", printed("old"))], { flowscope: { example: true } });
  const { open, read, notebooks } = openWorkspace({ "a.ipynb": original, "b.ipynb": original });
  const [run, edited] = [await open("a.ipynb"), await open("b.ipynb")];
  for (const book of [run, edited]) await book.act({ t: "clear", ids: ["a"] });
  await run.add("");
  await edited.write("a", "2");
  await notebooks.close();
  expect(read("a.ipynb")).toBe(original);
  expect(read("b.ipynb")).not.toMatch(/old|example/);
  const examples = await glob("examples/**/*.ipynb", { cwd: ROOT, absolute: true });
  const marks = examples.map((file) => JSON.parse(fs.readFileSync(file, "utf8")).metadata.flowscope);
  expect(new Set(marks.map((mark) => mark?.example))).toEqual(new Set([true]));
});

test("running a script notebook through leaves nothing that git would see", async () => {
  const text = percent('import "./other.ts";');
  const { open, read } = openWorkspace({ "a.ts": text, "other.ts": "" });
  const book = await open("a.ts");
  await book.rerun(book.known.order[0]);
  await book.add("");
  expect([book.status.unsaved, read("a.ts"), read(".flowscope/.gitignore")]).toEqual([false, text, "*\n"]);
});
