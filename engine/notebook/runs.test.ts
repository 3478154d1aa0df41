import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { openWorkspace } from "./fixtures/open-notebook.ts";

const { open, folder, notebooks } = openWorkspace(
  { "sub/book.ts": "", "sub/lib.ts": "export const ten = 10;", "sub/data.txt": "beside" },
  afterAll,
);
const book = await open("sub/book.ts");
const value = async (source: string) => {
  const result = await book.run(source);
  return result.error ?? result.value;
};
await book.run(`import { Agent, campaign, launch, metric, openRun, processes, startRun, task, taskContext, threads } from "flowscope";
  import fs from "node:fs";
  const backends = { near: threads({ workers: 1 }), far: processes({ workers: 1 }) };`);

test("a task in a cell runs on a real backend, uses files and other cells, and follows their edits", async () => {
  const helper = await book.run("export const factor = 2;\nexport class Diverged extends Error {}");
  const defined = await book.run(`import { ten } from "./lib.ts";
    export const scale = task({ name: "scale", backend: "far" }, (x: number) => {
      if (x < 0) throw new Diverged("negative");
      return { y: x * factor + ten, pid: process.pid, text: fs.readFileSync(new URL("./data.txt", import.meta.url), "utf8") };
    });`);
  const call = await book.run("const got = await scale(1); [got.y, got.pid !== process.pid, got.text]");
  expect(call.error ?? call.value).toBe("[ 12, true, 'beside' ]");

  await book.rerun(helper.id, "export const factor = 3;\nexport class Diverged extends Error {}");
  expect(book.cell(defined.id).outdated).toBe("stale");
  expect((await book.rerun(call.id)).value).toBe("[ 13, true, 'beside' ]");
  expect([defined.id, call.id].map((id) => book.cell(id).outdated)).toEqual([null, null]);
  expect(await value("await scale(-1).catch((error) => error instanceof Diverged)")).toBe("true");
  expect(await value("\nawait scale(-1)")).toMatch(
    /^Diverged: negative\n {4}at cell 3, line 3\n {4}at cell 6, line 2$/,
  );
  expect(await value("void scale(-1)")).toMatch("Diverged: negative");

  const id = /run (\w+)/.exec(call.outputs.at(-1).data["text/plain"])![1];
  const { campaign, components } = await folder.json("show", id);
  expect([campaign, components.length, components[0].backend]).toEqual(["book.ts", 5, "far"]);
});

test("an agent lives from cell to cell", async () => {
  await book.run("export class Counter extends Agent { state = { n: 0 }; add() { return ++this.state.n } }");
  await book.run("const counter = await launch(Counter); await counter.add()");
  expect(await value("await counter.add()")).toBe("2");
});

test("each way to get a module cell wrong is told with its fix", async () => {
  await book.run("const plain = 1");
  expect(await value("export const leaning = () =>\n  plain")).toMatch(
    /"plain" is declared in another cell without export.*Put export before the declaration of plain.*\n.*line 2/,
  );
  expect(await value('await task({ name: "local" }, () => 1)()')).toMatch("a cell of its own, with export");
  expect(await value("class Local extends Agent { go() {} }\nawait (await launch(Local)).go()")).toMatch(
    "a cell of its own, with export",
  );
  expect(await value("export const early = await scale(1)")).toMatch(
    "Move the call to a cell without export",
  );
  await book.run("const hidden = 1; export const shown = hidden");
  expect(await value("hidden")).toMatch("hidden is private to cell");
  expect((await book.run("export default 1")).printed).toMatch("export const NAME");
});

test("an interrupt cancels the cell's tasks, and the next task runs", async () => {
  await book.run(`export const wait = task({ name: "wait" }, () => {
    const { signal } = taskContext();
    const aborted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    fs.writeFileSync("began", "");
    return aborted;
  })`);
  const id = await book.add("const waiting = wait(); await waiting");
  await book.act({ t: "run", ids: [id] });
  await book.until(() => fs.existsSync(folder.path("sub/began")));
  await book.act({ t: "interrupt" });
  await book.idle();
  expect(book.result(id).error).toMatch(/^Interrupted/);
  expect(await value("[waiting.state, (await scale(0)).y]")).toBe("[ 'cancelled', 10 ]");
});

test("a key finds its run after the cell has changed, and the run resumes when the notebook is gone", async () => {
  const log = JSON.stringify(folder.path("log"));
  await book.run(
    `export const note = task({ name: "note" }, (n: number) => (fs.appendFileSync(${log}, n + "\\n"), n * factor))`,
  );
  const source =
    'export const notes = campaign({ name: "notes", run: async () => [await note(1), await note(2)] })';
  const defined = await book.run(source);
  const started = await book.run(
    'const run = await startRun(notes, { paused: true, key: "k" }); await run.step(); run',
  );
  const [id] = started.data["application/vnd.flowscope.runs+json"].ids;
  expect([folder.lines("log"), book.status.runsInProgress, notebooks.inProgress]).toEqual([["1"], 1, 1]);

  // The same text again is the same code.
  await book.rerun(defined.id);
  const found = await book.run('const same = await startRun(notes, { key: "k" })');
  expect([found.printed, book.cell(found.id).outdated]).toEqual(["", null]);

  await book.rerun(defined.id, source.replace("note(2)", "note(99)"));
  const again = await book.run(
    '[await startRun(notes, { key: "k", settings: { other: 1 } }), await openRun(run.id)]',
  );
  expect(again.data["application/vnd.flowscope.runs+json"].ids).toEqual([id, id]);
  expect(again.printed).toMatch(
    "was started with other settings, and before a change to the campaign's cells",
  );
  await book.rerun(found.id);
  expect(book.cell(found.id).outdated).toBe("old run");

  await notebooks.close();
  fs.rmSync(folder.path("sub/book.ts"));
  const runs = await folder.json("runs");
  expect(runs.map(({ status }) => status)).toEqual(["interrupted", expect.stringMatching(/done|failed/)]);
  expect(await folder.json("resume", id)).toMatchObject({ status: "done", result: [3, 6] });
  expect(folder.lines("log")).toEqual(["1", "2"]);
});
