// A process under SIGSTOP is as one on a laptop that sleeps. Here the time that passes is the subject.
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { source } from "./sources.ts";
import { until, Workspace } from "./workspace.ts";

const TIMEOUT_MS = 3000;

const WAITING = source(`
const wait = task({ name: "wait", timeoutMs: ${TIMEOUT_MS} }, async () => { log("waiting"); await gate("go"); return "in time"; });
export default campaign({ name: "waiting", backends: { t: threads({ workers: 1 }), i: inline() },
  run: () => Promise.all([wait(), wait.with({ backend: "i" })()]) });`);

const BUSY = source(`
const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const slow = task({ name: "slow", timeoutMs: 200 }, (ms) => void stall(ms));
export default campaign({ name: "busy", backends: { t: threads({ workers: 1 }) }, async run() {
  await slow.with({ timeoutMs: 60_000 })(0);
  const future = slow(2500);
  stall(3000);
  return future.then(() => "in time", (error) => error.code);
} });`);

test.concurrent("time in which the process was frozen does not count", async ({ expect, onTestFinished }) => {
  const home = new Workspace({ "c.ts": WAITING });
  onTestFinished(() => home.remove());
  const { child, ended } = home.start(["run", "c.ts", "--json"]);
  await until(() => home.lines("log").length === 2);
  child.kill("SIGSTOP");
  await sleep(TIMEOUT_MS + 200);
  child.kill("SIGCONT");
  await sleep(100);
  home.write("go");
  expect(JSON.parse((await ended).stdout)).toMatchObject({ result: ["in time", "in time"] });
});

test.concurrent("time in which the campaign's thread was busy counts", async ({ expect, onTestFinished }) => {
  const home = new Workspace({ "c.ts": BUSY });
  onTestFinished(() => home.remove());
  expect((await home.json("run", "c.ts")).result).toBe("timeout");
});
