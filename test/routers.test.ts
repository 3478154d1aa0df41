import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startRun } from "../dist/api.js";
import { sendCommand } from "../engine/store/runs/mailbox.ts";
import { RunRecord } from "../engine/store/runs/run-record.ts";
import { source } from "./sources.ts";
import { ROOT, until, workspace } from "./workspace.ts";

/** Graphs whose routers throw until the file `mended` exists, and a run of them that failed in format 1. */
const STORED = path.join(ROOT, "test", "fixtures", "format-1", "failed-routers");
const LOOPED = { spent: 4, total: 14, seen: [] };
const RESULT = {
  loop: LOOPED,
  subgraph: LOOPED,
  afterSubgraph: { ...LOOPED, seen: ["after"] },
  fromStart: { spent: 1, total: 0, seen: [] },
  parallel: { spent: 0, total: 0, seen: ["routed", "slow", "after routed", "after slow"] },
  queued: { spent: 0, total: 0, seen: [0, 1, 2, 3] },
};

const routers = () => workspace({ "campaign.ts": fs.readFileSync(path.join(STORED, "campaign.ts"), "utf8") });
const repeated = (lines: string[]) => lines.filter((line, index) => lines.indexOf(line) !== index);

test("a router that failed is asked again on resume, and no simulation runs twice", async () => {
  const home = routers();
  const { id, status } = await home.json("run", "campaign.ts");
  expect(status).toBe("failed");
  home.write("mended");
  expect((await home.json("resume", id)).result).toEqual(RESULT);
  expect(repeated(home.lines("log"))).toEqual([]);
});

test("a router that failed in format 1 is asked again", async () => {
  const home = routers();
  fs.cpSync(path.join(STORED, "runs"), home.path(".flowscope", "runs"), { recursive: true });
  fs.cpSync(path.join(STORED, "log"), home.path("log"));
  home.write("mended");
  expect((await home.json("resume", "last")).result).toEqual(RESULT);
  expect(repeated(home.lines("log"))).toEqual([]);
});

test("trying a step again asks its failed router again", async () => {
  const home = routers();
  home.write(
    "gated.ts",
    source(`
import routers from "./campaign.ts";
export default campaign({ ...routers, run: async (context) => (await gate("go"), routers.run(context)) });`),
  );
  const run = await startRun(home.path("gated.ts"), { workspace: home.dir });
  onTestFinished(() => run.cancel());
  const record = new RunRecord(home.runDir(run.id));
  await sendCommand(record.dir, { type: "controls", controls: { pauseOnFailure: true } });
  home.write("go");
  // One failure holds every graph, so each is let on in turn until all have come to their bug.
  await until(async () => {
    if (new Set(home.lines("thrown")).size === Object.keys(RESULT).length) home.write("mended");
    if (record.refresh().run.pause) await sendCommand(record.dir, { type: "retry" });
    return record.run.finished;
  });
  expect(await run.result()).toEqual(RESULT);
  expect(repeated(home.lines("log"))).toEqual([]);
});
