import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { until, workspace } from "../../../test/workspace.ts";

const CAMPAIGN = `
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { campaign, inline, task, taskContext } from "flowscope";
const fails = task({ name: "=1+1" }, async () => {
  fs.writeFileSync(taskContext().dir + "/scratch.dat", "large");
  throw new Error('a "b", c');
});
const waits = task({ name: "waits" }, async () => { while (!fs.existsSync("gate")) await sleep(20); });
export default campaign({
  name: "odd",
  backends: () => ({ here: inline() }),
  async run() {
    await fails().catch(() => {});
    await waits();
  },
});
`;

test("a run is exported while it goes on, and a wrong call says what to do", async () => {
  const space = workspace({ "odd.ts": CAMPAIGN, ".env": "KEY=secret" });
  const id = await space.start(["run", "odd.ts"]).id();
  await until(() => space.journal(id).some(({ t, uid }) => t === "start" && uid === "task.000002"));
  fs.symlinkSync(space.path(".env"), `${space.runDir(id)}/labels.json`);
  fs.symlinkSync(space.path(".env"), space.path("prices.json"));
  const [csv, html, otlp, nowhere] = await Promise.all([
    space.flowscope("export", id, "--format", "csv"),
    space.flowscope("export", id, "--format", "html"),
    space.flowscope("export", id, id, "--format", "otlp"),
    space.flowscope("export", id, "--format", "html", "--output", "no/such/run.html"),
  ]);

  const [, failed, running] = csv.stdout.split("\r\n");
  expect(failed).toMatch(
    /^"task.000001","task","'=1\+1","here","failed",1,false,,,,([\d.]+,){4}"Error: a ""b"", c"$/,
  );
  expect(running).toMatch(/"running",1,false,,,,([\d.]+,){2},,$/);

  const archive = gunzipSync(Buffer.from(/id="runs">([^<]+)/.exec(html.stdout)![1], "base64")).toString();
  const { unfinished, files } = JSON.parse(archive.slice(0, archive.indexOf("\n")));
  expect(unfinished).toEqual([id]);
  expect(files.map(({ path }: any) => path.split("/").at(-1))).toEqual([
    "journal.jsonl",
    expect.stringMatching(/^odd.*\.source\.ts$/),
    "scratch.dat",
  ]);

  expect([otlp.code, otlp.stderr]).toEqual([2, expect.stringContaining("choose html or csv")]);
  expect([nowhere.code, nowhere.stderr]).toEqual([2, expect.stringContaining("Name another file")]);

  fs.mkdirSync(`${space.runDir(id)}/values`, { recursive: true });
  fs.writeFileSync(`${space.runDir(id)}/values/huge`, "");
  fs.truncateSync(`${space.runDir(id)}/values/huge`, 400e6);
  const huge = await space.flowscope("export", id, "--format", "html");
  expect([huge.code, huge.stderr]).toEqual([2, expect.stringContaining("Share the run's folder")]);
});
