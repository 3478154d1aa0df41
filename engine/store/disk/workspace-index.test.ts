import fs from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { claimRun } from "../runs/owner.ts";
import { RunRecord } from "../runs/run-record.ts";
import { FINISH, indexFile, journal, task, temporaryWorkspace } from "./fixtures/journals.ts";
import { journalEnds } from "./journal-ends.ts";
import { backendTally, counterpart, workPage } from "../index/queries.ts";
import { WorkspaceIndex } from "./workspace-index.ts";
import { Traces } from "../../views/timeline/traces.ts";

const PATIENCE = { timeout: 60_000 };
const COMPUTE = { backend: "compute" };

function watch(workspace: string) {
  const changed: string[] = [];
  const index = new WorkspaceIndex(workspace, ({ runs }) => changed.push(...runs));
  onTestFinished(() => index.close());
  const status = (id: string) => expect.poll(async () => (await index.open(id)).run.status, PATIENCE);
  return { index, changed, status };
}

test("a journal of many batches gives the same rows as reading it into memory", async () => {
  const workspace = temporaryWorkspace();
  const { dir, append } = journal(workspace, "long");
  append([...Array.from({ length: 9000 }, (_, n) => task(n + 1, { retried: n % 7 === 0 })).flat(), FINISH]);
  const { index, status } = watch(workspace);
  expect((await index.open("long")).progress).toBeLessThan(1);
  await status("long").toBe("done");
  const record = new RunRecord(dir);
  expect((await index.open("long")).run).toEqual(record.run);
  expect(JSON.stringify((await index.open("long")).tables.all("work"))).toBe(
    JSON.stringify(record.tables.all("work")),
  );
});

test("a run is followed past a torn line, and is interrupted only once its owner has gone", async () => {
  const workspace = temporaryWorkspace();
  const { dir, file } = journal(workspace, "live");
  const claim = claimRun(dir);
  const line = `${JSON.stringify(task(1)[0])}\n`;
  fs.appendFileSync(file, line.slice(0, 30));
  const { index, changed, status } = watch(workspace);
  expect((await index.open("live")).run).toMatchObject({ status: "running", tasks: { pending: 0 } });
  changed.length = 0;
  fs.appendFileSync(file, line.slice(30));
  await expect.poll(async () => (await index.open("live")).run.tasks.pending, PATIENCE).toBe(1);
  expect(changed).toContain("live");
  claim.release();
  await status("live").toBe("interrupted");
  expect((await index.open("live")).run.tasks.cancelled).toBe(1);
  expect((await index.list()).get("live")?.run?.status).toBe("interrupted");
});

test("a damaged journal hides no other run, and opens once it is mended", async () => {
  const workspace = temporaryWorkspace();
  journal(workspace, "good").append([FINISH]);
  const { file, append } = journal(workspace, "bad");
  append(task(1));
  const whole = fs.statSync(file).size;
  fs.appendFileSync(file, "not a record\n");
  const { index, status } = watch(workspace);
  await expect(index.open("bad")).rejects.toThrow(`damaged at byte ${whole}`);
  await status("good").toBe("done");
  fs.truncateSync(file, whole);
  await status("bad").toBe("interrupted");
  expect((await index.open("bad")).run.tasks.done).toBe(1);
});

test("two indexes of one workspace both see a run come, be copied and go", async () => {
  const workspace = temporaryWorkspace();
  const indexes = [watch(workspace).index, watch(workspace).index];
  const listed = () =>
    Promise.all(indexes.map(async (index) => [...(await index.list()).values()].map(({ run }) => run?.id)));
  const { dir, append } = journal(workspace, "first");
  append([FINISH]);
  await expect.poll(listed, PATIENCE).toEqual([["first"], ["first"]]);
  await indexes[0].open("first");
  fs.renameSync(dir, `${dir}-copy`);
  await expect.poll(listed, PATIENCE).toEqual([["first-copy"], ["first-copy"]]);
  await expect(indexes[0].open("first")).rejects.toThrow("There is no run first");
});

test("work is paged and filtered, and a node takes in its subgraph but not its namesakes", async () => {
  const workspace = temporaryWorkspace();
  const nodes = ["sub", "sub:inner", "subtle", "%'"];
  journal(workspace, "run").append([
    ...nodes.flatMap((node, n) => task(n + 1, { node, retried: n === 2 })),
    FINISH,
  ]);
  const { tables } = await watch(workspace).index.open("run");
  const page = (filter: object, offset = 0, limit = 10) => {
    const { rows, ...place } = workPage(
      tables,
      COMPUTE,
      { node: null, only: null, from: null, range: null, ...filter },
      offset,
      limit,
    );
    return { ...place, nodes: rows.map((row) => row.node) };
  };
  expect(page({}, 1, 2)).toEqual({ total: 4, offset: 1, nodes: ["sub:inner", "subtle"] });
  expect(page({}, -1, 1)).toEqual({ total: 4, offset: 3, nodes: ["%'"] });
  expect(page({ node: "sub" }).nodes).toEqual(["sub", "sub:inner"]);
  expect(page({ node: "%'" }).nodes).toEqual(["%'"]);
  expect(page({ only: "retried" }).nodes).toEqual(["subtle"]);
  expect(page({ from: "task.000003" }).nodes).toEqual(["subtle", "%'"]);
  expect([page({ range: [2, 2.5] }).total, page({ range: [3.5, 9] }).total]).toEqual([4, 0]);
  expect(backendTally(tables, "compute")).toEqual({ total: 4, pending: 0, running: 0, retried: 1 });
});

test("a task's counterpart is found by what it is, and not by its uid", async () => {
  const workspace = temporaryWorkspace();
  journal(workspace, "left").append([...task(1, { key: "x" }), ...task(2, { key: "y" }), FINISH]);
  journal(workspace, "right").append([...task(1, { key: "z" }), ...task(2, { key: "x" }), FINISH]);
  const { index } = watch(workspace);
  const [left, right] = await Promise.all([index.open("left"), index.open("right")]);
  const find = (uid: string) => counterpart(left.tables, uid, right.tables);
  expect(["task.000001", "task.000002"].map(find)).toEqual(["task.000002", null]);
});

test("a moment is the run as it was, however it goes on", async () => {
  const workspace = temporaryWorkspace();
  const { append } = journal(workspace, "run");
  append([...task(1), ...task(2), ...task(3), FINISH]);
  const { index } = watch(workspace);
  expect((await index.read("run/task.000003")).run).toMatchObject({
    status: "running",
    tasks: { done: 2, pending: 0 },
  });
  expect((await index.read("run/99")).run).toMatchObject({ status: "done", tasks: { done: 3 } });
  await expect(index.open("run/../x")).rejects.toThrow("neither a step's number nor a uid");
});

test("an index that is damaged is built again from the journals", async () => {
  const workspace = temporaryWorkspace();
  const { dir, append } = journal(workspace, "run");
  const claim = claimRun(dir);
  onTestFinished(() => claim.release());
  append(task(1));
  const { index, changed } = watch(workspace);
  const damage = () => {
    const database = new DatabaseSync(indexFile(workspace, "run"));
    database.exec("DROP TABLE rows");
    database.close();
  };
  const uids = async () => (await index.open("run")).tables.all("work").map(({ uid }) => uid);

  await index.open("run");
  damage();
  append(task(2));
  await expect.poll(uids, PATIENCE).toEqual(["task.000001", "task.000002"]);

  append([FINISH]);
  await index.read("run");
  damage();
  changed.length = 0;
  await expect(uids()).rejects.toThrow("no such table");
  await expect.poll(uids, PATIENCE).toHaveLength(2);
  expect(changed).toContain("run");
});

test("the list takes a long run from its ends, but not once it has been resumed with other settings", async () => {
  const workspace = temporaryWorkspace();
  const tasks = Array.from({ length: 300 }, (_, n) => task(n + 1)).flat();
  const again = {
    t: "begin",
    at: 6,
    settings: { budget: 9 },
    args: {},
    backends: [],
    ignore: [],
    provenance: null,
  };
  const [once, twice] = ["once", "twice"].map((id) => journal(workspace, id));
  once.append([...tasks, FINISH]);
  twice.append([...tasks, FINISH, again, FINISH]);
  for (const dir of [once.dir, twice.dir, twice.dir]) claimRun(dir).release();
  expect([once, twice].map(({ dir, file }) => journalEnds(dir, fs.statSync(file).size)?.length)).toEqual([
    3,
    undefined,
  ]);

  const { index } = watch(workspace);
  const listed = async () => {
    const runs = await index.list();
    return ["once", "twice"].map((id) => runs.get(id)?.run).map((run) => [run?.status, run?.settings]);
  };
  await expect.poll(listed, PATIENCE).toEqual([
    ["done", { budget: 3 }],
    ["done", { budget: 9 }],
  ]);
  once.append([again, { ...FINISH, status: "cancelled" }]);
  await expect.poll(async () => (await listed())[0], PATIENCE).toEqual(["cancelled", { budget: 9 }]);
});

test("of large runs, those left longest ago are let go, and are read again when asked for", async () => {
  const workspace = temporaryWorkspace();
  const ids = ["a", "b", "c", "d", "e", "f"];
  for (const id of ids) journal(workspace, id).append([...task(1), FINISH]);
  const { index } = watch(workspace);
  const traces = new Traces(10);
  const traceOf = async (id: string) => (await traces.of(await index.open(id))).trace;
  const loaded = [];
  for (const id of ids) loaded.push(await traceOf(id));
  const replaced = [];
  for (const id of ids.toReversed()) if ((await traceOf(id)) !== loaded.pop()) replaced.push(id);
  expect(replaced).toEqual(["a"]);
  expect((await traceOf("a")).work.size).toBe(1);
});
