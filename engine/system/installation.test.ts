import { expect, test } from "vitest";
import { workspace } from "../../test/workspace.ts";

/** Makes each thread of the first process look as Electron's do. */
const AS_ELECTRON = `
  process.env.FIRST_PID ??= process.pid;
  if (Number(process.env.FIRST_PID) === process.pid) {
    process.versions.electron = "45.0.0";
    process.defaultApp = true;
    process.execPath = "/no/such/electron";
  }`;

const CAMPAIGN = `
  import { campaign, processes, task, threads } from "flowscope";
  const seen = () => [process.execPath, process.versions.electron, process.env.ELECTRON_RUN_AS_NODE].join();
  const onThread = task({ name: "onThread", backend: "threads" }, seen);
  const inProcess = task({ name: "inProcess", backend: "processes" }, seen);
  export default campaign({
    name: "which-node",
    backends: { threads: threads({ workers: 1 }), processes: processes({ workers: 1 }) },
    run: () => Promise.all([onThread(), inProcess()]),
  });`;

test("under Electron, workers and users' code get the Node that started the app, and no variable of Electron's", async () => {
  const folder = workspace({ "electron.cjs": AS_ELECTRON, "campaign.ts": CAMPAIGN });
  const env = { NODE_OPTIONS: "--require ./electron.cjs", FLOWSCOPE_NODE: process.execPath };
  const { stdout } = await folder.start(["run", "campaign.ts", "--json"], env).ended;
  expect(JSON.parse(stdout).result).toEqual([`${process.execPath},45.0.0,`, `${process.execPath},,`]);
});
