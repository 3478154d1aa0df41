import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { listRuns } from "../engine/client/list-runs.ts";
import { until, workspace, type Workspace } from "./workspace.ts";

const campaign = (workDir: string) => `
  import fs from "node:fs";
  import { campaign, file, inline, task, taskContext } from "flowscope";
  import { z } from "zod";
  const relax = task({ name: "relax" }, (n: number) => {
    const { dir } = taskContext();
    fs.writeFileSync(dir + "/WAVECAR", "w".repeat(100_000));
    fs.writeFileSync(dir + "/OUTCAR", "energy " + n);
    fs.appendFileSync("ran", n + "\\n");
    if (n === 0) throw new Error("diverged");
    return file(dir + "/OUTCAR");
  });
  export default campaign({
    name: "scan",
    settings: z.object({ points: z.number().default(2), wait: z.boolean().default(false) }),
    backends: { here: inline({ workDir: ${JSON.stringify(workDir)} }) },
    async run({ settings }) {
      const texts = [await relax(0).catch(() => "none")];
      for (let n = 1; n <= settings.points; n++) texts.push(await (await relax(n)).text());
      if (settings.wait) await new Promise((resolve) => setTimeout(resolve, 600_000));
      return texts.at(-1);
    },
  });`;

function withScratch() {
  const scratch = workspace();
  const files = { "c.ts": campaign(scratch.dir) };
  const names = (folder = "") => fs.readdirSync(scratch.path(folder)).filter((name) => name[0] !== ".");
  return { scratch, names, home: workspace(files), other: workspace(files) };
}

/** A copy under another id, which is far quicker than a run. */
function variant(home: Workspace, of: string, id: string, edit = (journal: string) => journal) {
  fs.cpSync(home.runDir(of), home.runDir(id), { recursive: true });
  const journal = `${home.runDir(id)}/journal.jsonl`;
  fs.writeFileSync(journal, edit(fs.readFileSync(journal, "utf8")));
}

test("a run takes its own scratch folders with it, and neither its original's nor the user's", async () => {
  const { scratch, names, home, other } = withScratch();
  const { id } = await home.json("run", "c.ts");
  const bytes = execFileSync("du", ["-skc", home.runDir(id), scratch.path(id)], { encoding: "utf8" });
  const kB = Number(/(\d+)\s+total/.exec(bytes)?.[1]) * 1.024;
  const listed = await home.flowscope("runs", "--where", "size>300kB");
  expect(Number(/(\d+) kB/.exec(listed.stdout)?.[1])).toBeCloseTo(kB, -1);

  fs.cpSync(home.runDir(id), other.runDir(id), { recursive: true });
  expect((await other.json("resume", id, "--points=3")).result).toBe("energy 3");
  expect(names(`${id}-2`)).toEqual(["task.000004.1"]);
  expect((await other.flowscope("delete", id)).stderr).toContain(`${scratch.path(id)} stays`);
  expect([names(), names(id).length]).toEqual([[id], 3]);

  scratch.write(`${id}/notes.txt`, "mine");
  variant(home, id, "second");
  expect((await home.flowscope("delete", id, "mistyped")).code).toBe(2);
  expect(names(id)).toHaveLength(4);
  expect((await home.flowscope("delete", id, "second")).code).toBe(0);
  expect([fs.readdirSync(home.runDir("")), fs.readdirSync(scratch.path(id))]).toEqual([[], ["notes.txt"]]);
});

test("a fork's pack is whole without its parent and scratch disk, and pruned folders cost no result", async () => {
  const { scratch, names, home, other } = withScratch();
  const parent = (await home.json("run", "c.ts")).id;
  const { id } = await home.json("fork", parent, "--at", "task.000003", "--tag", "paper");
  expect((await home.flowscope("pack", id, "--output", "p.tgz")).stdout).toContain("Packed 1 run");
  expect((await home.flowscope("pack", parent, "--output", "p.tgz")).stderr).toContain("is there already");

  const large = async () =>
    (await listRuns({ workspace: home.dir, where: "size>300kB" })).map((run) => run.id);
  expect(await large()).toEqual([parent]);
  const { stderr } = await home.flowscope("prune", "--folders", "--where", `id=${parent}`, "--yes");
  expect(stderr).toContain(`Fork ${id} shows the folders of ${parent}`);
  expect([names(parent), names(id)]).toEqual([["task.000001.1"], ["task.000003.1"]]);
  expect(await large()).toEqual([]);
  expect((await home.json("resume", parent)).result).toBe("energy 2");
  expect(home.lines("ran")).toEqual(["0", "1", "2", "2"]);

  fs.rmSync(scratch.dir, { recursive: true });
  expect(await other.json("import", home.path("p.tgz"))).toEqual({ id });
  const tasks = `${other.runDir(id)}/tasks`;
  const outputs = fs.readdirSync(tasks).map((name) => fs.readFileSync(`${tasks}/${name}/OUTCAR`, "utf8"));
  expect(outputs).toEqual(["energy 0", "energy 1", "energy 2"]);
  expect((await other.json("resume", id, "--points=3")).result).toBe("energy 3");
  expect(other.lines("ran")).toEqual(["3"]);
  expect(fs.readFileSync(`${other.runDir(id)}/labels.json`, "utf8")).toContain("paper");
});

test("prune lists first, and spares runs that lack the key, live, wait, have jobs or may be tagged", async () => {
  const { home } = withScratch();
  const { id } = await home.json("run", "c.ts");
  variant(home, id, "lacking", (text) => text.replaceAll('"points"', '"count"'));
  variant(home, id, "asking", (text) => text.replace('"status":"done"', '"status":"paused"'));
  for (const name of ["queued", "garbled"]) variant(home, id, name);
  home.write(".flowscope/runs/garbled/labels.json", "{");
  home.write(".flowscope/runs/queued/slurm/home", home.runDir("queued"));
  home.write(".flowscope/runs/queued/slurm/attempts/task.000009.1.order");
  const live = await home.start(["run", "c.ts", "--wait"]).id();
  await until(() => home.lines("ran").length === 6);

  const prune = ["prune", "--where", "points != 5"];
  expect(await home.json(...prune)).toEqual([{ id, size: expect.any(Number), deleted: false }]);
  for (const unchosen of [[], ["--where", " "]])
    expect((await home.flowscope("prune", "--yes", ...unchosen)).code).toBe(2);
  expect(fs.readdirSync(home.runDir(""))).toHaveLength(6);
  const { code, stderr } = await home.flowscope(...prune, "--yes");
  expect([code, stderr.match(/left alone/g)?.length]).toEqual([0, 4]);
  expect(fs.readdirSync(home.runDir(""))).toEqual(
    expect.arrayContaining(["asking", "garbled", "lacking", "queued", live]),
  );
  expect(fs.existsSync(home.runDir(id))).toBe(false);
});
