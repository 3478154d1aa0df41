import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runQueries } from "../../views/queries.ts";
import { indexFolder, runIndexFolder } from "../runs/index-folder.ts";
import { claimRun } from "../runs/owner.ts";
import { removeRun } from "../runs/removal.ts";
import { RunRecord } from "../runs/run-record.ts";
import { FINISH, indexFile, journal, task, temporaryWorkspace } from "./fixtures/journals.ts";
import { WorkspaceIndex } from "./workspace-index.ts";

const PATIENCE = { timeout: 60_000 };
const COMPUTE = { backend: "compute" };
const NO_FILTER = { node: null, only: null, from: null, range: null };
const tasks = (from: number, count: number) => Array.from({ length: count }, (_, n) => task(from + n)).flat();

function host(workspace: string) {
  const index = new WorkspaceIndex(workspace, () => {});
  onTestFinished(() => index.close());
  return index;
}

/** A finished run, which a host that has since ended has indexed. */
async function seenBefore(count = 3) {
  const workspace = temporaryWorkspace();
  const run = journal(workspace, "run");
  run.append([...tasks(1, count), FINISH]);
  const first = host(workspace);
  const { series } = (await first.read("run")).tables;
  await first.close();
  return { workspace, series, ...run };
}

test("a new host has all of a run at once, and goes on from there when the run has grown", async () => {
  const { workspace, series, append } = await seenBefore(3000);
  const second = host(workspace);
  expect(await second.open("run")).toMatchObject({
    progress: 1,
    run: { tasks: { done: 3000 } },
    tables: { series },
  });
  await second.close();
  append(tasks(3001, 2));
  expect(await host(workspace).read("run")).toMatchObject({
    run: { tasks: { done: 3002 } },
    tables: { series },
  });
});

const overwrite = (file: string, position: number, length: number) =>
  fs.writeFileSync(file, fs.readFileSync(file).fill("x", position, position + length));

test.each<[string, (file: string) => void]>([
  ["deleted", (file) => fs.rmSync(file)],
  ["no database", (file) => overwrite(file, 0, 100)],
  ["cut short", (file) => fs.truncateSync(file, 20_000)],
  ["damaged further in", (file) => overwrite(file, 4096 * 20, fs.statSync(file).size - 4096 * 20)],
  ["another version's", (file) => fs.renameSync(path.dirname(file), path.join(file, "../../older"))],
])("an index that is %s is built again unasked", async (_what, spoil) => {
  const { workspace, series } = await seenBefore(200);
  spoil(indexFile(workspace, "run"));
  const index = host(workspace);
  expect((await runQueries(index).laneTasks("run", COMPUTE, NO_FILTER, 0, 200)).rows[1]).toMatchObject({
    uid: "task.000002",
  });
  const { run, tables } = await index.read("run");
  expect([run.tasks.done, tables.all("work").length]).toEqual([200, 200]);
  expect(tables.series).not.toBe(series);
});

test.each<[string, (text: string) => string]>([
  ["changed in the middle", (text) => text.replace('"value":2500}', '"value":9999}')],
  ["cut, and has grown again", (text) => text.replace('"value":2500}', '"value": 9999 }')],
  [
    "cut",
    (text) => text.slice(0, text.indexOf('"value":2500}') + 14).replace('"value":2500}', '"value":9999}'),
  ],
])("the index of a journal that was %s is not believed", async (_what, change) => {
  const { workspace, file } = await seenBefore(100);
  fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));
  expect((await host(workspace).read("run")).tables.get("work", "task.000050")?.result).toBe(9999);
});

test("two hosts fill one index while the run goes on, and both have the journal's rows", async () => {
  const workspace = temporaryWorkspace();
  const { dir, append } = journal(workspace, "run");
  const claim = claimRun(dir);
  const hosts = [host(workspace), host(workspace)];
  for (let wave = 0; wave < 8; wave++) {
    append(tasks(1 + wave * 500, 500));
    const moment = `run/task.${String(wave * 500 + 100).padStart(6, "0")}`;
    const seen = await Promise.all(hosts.map((index) => index.read(moment)));
    expect(seen.map(({ run }) => run.tasks.done)).toEqual([wave * 500 + 99, wave * 500 + 99]);
  }
  append([FINISH]);
  claim.release();
  const [left, right] = await Promise.all(hosts.map((index) => index.read("run")));
  expect(left.tables.version).toBe(right.tables.version);
  expect(JSON.stringify(right.tables.all("work"))).toBe(
    JSON.stringify(new RunRecord(dir).tables.all("work")),
  );
});

test("a run's index goes with it, whether it is deleted with no host or by hand", async () => {
  const [deleted, removed] = [await seenBefore(), await seenBefore()];
  const folders = [deleted, removed].map(({ workspace }) => runIndexFolder(workspace, "run"));
  expect(folders.map(fs.existsSync)).toEqual([true, true]);
  await removeRun(deleted.dir);
  fs.rmSync(removed.dir, { recursive: true });
  await host(removed.workspace).list();
  expect(folders.map(fs.existsSync)).toEqual([false, false]);
});

test("the index of a workspace that is gone is removed by the next host of any other", async () => {
  const { workspace } = await seenBefore();
  fs.rmSync(workspace, { recursive: true });
  host(temporaryWorkspace());
  await expect.poll(() => fs.existsSync(indexFolder(workspace)), PATIENCE).toBe(false);
});

test("the catalogue lists a run without reading it, until its journal changes", async () => {
  const { workspace, append } = await seenBefore();
  const [name] = fs.readdirSync(path.join(indexFolder(workspace), "catalogues"));
  const file = path.join(indexFolder(workspace), "catalogues", name);
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace('"search"', '"as saved"'));
  const index = host(workspace);
  const campaign = async () => (await index.list()).get("run")?.run?.campaign;
  expect(await campaign()).toBe("as saved");
  append([FINISH]);
  await expect.poll(campaign, PATIENCE).toBe("search");
});

test("a journal that another program has written again, with spaces and its keys sorted, is the same run", async () => {
  const { workspace, dir, file } = await seenBefore(300);
  claimRun(dir).release();
  const spaced = (line: string) => {
    const fields = Object.entries(JSON.parse(line)).sort(([a], [b]) => a.localeCompare(b));
    return `{${fields.map(([key, value]) => `"${key}": ${JSON.stringify(value)}`).join(", ")}}\r\n`;
  };
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").trim().split("\n").map(spaced).join(""));
  const index = host(workspace);
  expect(await runQueries(index).runs()).toMatchObject([{ status: "done", settings: { budget: "3" } }]);
  expect((await index.read("run")).run.tasks.done).toBe(300);
});
