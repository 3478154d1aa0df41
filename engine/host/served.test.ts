// The built `flowscope open`, in a process of its own and with real runs.
import fs from "node:fs";
import os from "node:os";
import { expect, test } from "vitest";
import { until, workspace, type Workspace } from "../../test/workspace.ts";
import { client } from "./fixtures/client.ts";

const CAMPAIGN = `
  import fs from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { campaign, inline, task } from "flowscope";
  const echo = task({ name: "echo" }, async (n: number) => n);
  export default campaign({
    name: "gated",
    backends: { here: inline() },
    async run() {
      while (!fs.existsSync(new URL("gate", import.meta.url))) await sleep(20);
      for (let n = 0; n < 300; n++) await echo(n);
      return "x".repeat(1 << 20);
    },
  });`;

const START = { file: "campaign.ts", runs: [{}], detach: false };
const RESULT = { of: "run", part: "result" } as const;

async function open(folder: Workspace, env = {}) {
  const process = folder.start(["open", "--no-open"], env);
  const url = await until(() => /^http\S+(?=\n)/m.exec(process.output.stdout)?.[0]);
  const served = client(url);
  const { rpc } = await served.connect();
  const reaches = (id: string, status: string) =>
    until(async () => (await rpc.overview(id)).status === status);
  return { ...process, ...served, url, rpc, reaches };
}

test("the host is on loopback alone, its token is kept nowhere, and its runs are private", async () => {
  const folder = workspace({ "campaign.ts": CAMPAIGN, gate: "" });
  const host = await open(folder);
  const [id] = await host.rpc.start({ ...START, detach: true });
  await host.reaches(id, "done");
  const token = new URL(host.url).searchParams.get("token")!;
  const files = fs
    .readdirSync(folder.dir, { recursive: true, encoding: "utf8" })
    .map((name) => folder.path(name));
  const texts = files
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => fs.readFileSync(file, "utf8"));
  expect(token.length).toBeGreaterThan(40);
  expect([...texts, host.output.stderr].filter((text) => text.includes(token))).toEqual([]);
  expect(fs.statSync(folder.runDir(id)).mode & 0o077).toBe(0);
  if (os.platform() !== "linux") return;
  const port = Number(host.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`(\\w+):${port} \\S+ 0A`, "g");
  const sockets = ["tcp", "tcp6"].map((table) => `/proc/net/${table}`).filter(fs.existsSync);
  const addresses = sockets.flatMap((table) => [...fs.readFileSync(table, "utf8").matchAll(listening)]);
  expect(addresses.map(([, address]) => address)).toEqual(["0100007F"]);
});

test("two hosts share a workspace: either steers a run, only one owns it, and each has its own token", async () => {
  const folder = workspace({ "campaign.ts": CAMPAIGN });
  const [first, second] = await Promise.all([open(folder), open(folder)]);
  await expect(second.socket(first.search)).rejects.toThrow("403");
  const [id] = await first.rpc.start(START);
  await second.rpc.control(id, { type: "pause" });
  folder.write("gate");
  await first.reaches(id, "paused");
  const owned = { message: expect.stringContaining(`owned by process ${first.child.pid}`) };
  await expect(second.rpc.resume(id, { settings: {}, detach: false })).rejects.toEqual(owned);
  await expect(second.rpc.delete(id)).rejects.toEqual(owned);

  first.child.kill("SIGKILL");
  await second.reaches(id, "interrupted");
  await second.rpc.resume(id, { settings: {}, detach: false });
  await second.reaches(id, "done");
  expect((await second.rpc.overview(id)).tasks.done).toBe(300);
});

test("a run does not notice a window that has stalled or vanished, nor the loss of the index", async () => {
  const folder = workspace({ "campaign.ts": CAMPAIGN, gate: "" });
  fs.mkdirSync(folder.path("cache"));
  const env = { TMPDIR: folder.path("cache") };
  const host = await open(folder, env);
  const [earlier] = await host.rpc.start(START);
  await host.reaches(earlier, "done");
  const [stalled, vanished] = [await host.connect(), await host.connect()];
  // Far more than the system's buffers hold.
  for (const { rpc, socket } of [stalled, vanished]) {
    socket.pause();
    for (let n = 0; n < 20; n++) void rpc.valueText(earlier, RESULT, []);
  }
  const [id] = await host.rpc.start(START);
  vanished.socket.terminate();
  const indexes = fs.readdirSync(folder.path("cache")).filter((name) => name.startsWith("flowscope-index"));
  expect(indexes).toHaveLength(1);
  fs.renameSync(folder.path("cache", indexes[0]), folder.path("lost"));
  await host.reaches(id, "done");
  const before = await host.rpc.overview(id);
  stalled.socket.resume();
  expect(await stalled.rpc.overview(id)).toEqual(before);

  host.child.kill("SIGKILL");
  const again = await open(folder, env);
  await again.reaches(id, "done");
  expect(await again.rpc.overview(id)).toEqual(before);
});
