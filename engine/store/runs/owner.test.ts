import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { claimRun, liveOwner } from "./owner.ts";

test("from another machine, an owner lives while its heart beats, and a later copy of its folder has none", () => {
  const home = workspace();
  const [run, copy] = [home.path("run"), home.path("copy")];
  vi.useFakeTimers();
  const hostname = vi.spyOn(os, "hostname").mockReturnValue("node17");
  onTestFinished(() => void vi.useRealTimers());
  onTestFinished(() => hostname.mockRestore());
  claimRun(run);
  hostname.mockReturnValue("login");

  vi.advanceTimersByTime(200_000);
  expect(() => claimRun(run)).toThrow(`owned by process ${process.pid} on node17`);

  // Time goes on, and no timer fires.
  vi.setSystemTime(Date.now() + 80_000);
  expect(liveOwner(run)?.host).toBe("node17");
  vi.setSystemTime(Date.now() + 20_000);
  fs.cpSync(run, copy, { recursive: true });
  fs.utimesSync(`${copy}/owners/1`, new Date(), new Date());
  expect(liveOwner(copy)).toBeUndefined();
  expect(claimRun(run).number).toBe(2);
});

test("a write that a replaced owner had already begun does not reach the journal", () => {
  const silent = { host: "node17", pid: 1, thread: null, folder: 0, heartbeat: 0 };
  const home = workspace({ "run/journal.jsonl": "early\n", "run/owners/1": JSON.stringify(silent) });
  const held = fs.openSync(home.path("run/journal.jsonl"), "a");
  claimRun(home.path("run")).release();
  fs.writeSync(held, "late\n");
  fs.closeSync(held);
  expect(home.lines("run/journal.jsonl")).toEqual(["early"]);
});

test("without /proc, a silent process still owns its run, and a later one with its pid does not", () => {
  const home = workspace({ "run/owners/1": "" });
  const run = home.path("run");
  const other = spawn("sleep", ["600"]);
  onTestFinished(() => void other.kill("SIGKILL"));
  const lastHeard = (heartbeat: number) => {
    const folder = fs.statSync(run).ino;
    home.write(
      "run/owners/1",
      JSON.stringify({ host: os.hostname(), pid: other.pid, thread: null, folder, heartbeat }),
    );
  };
  const began = Date.now();
  vi.useFakeTimers({ toFake: ["Date"], now: began + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());

  lastHeard(began + 60_000);
  expect(() => claimRun(run)).toThrow(`owned by process ${other.pid}`);
  lastHeard(began - 60_000);
  expect(liveOwner(run)).toBeUndefined();
  claimRun(run).release();
});

test("an owner's file that cannot be read is not taken for no owner", () => {
  const { dir } = workspace();
  fs.mkdirSync(`${dir}/owners/1`, { recursive: true });
  expect(() => claimRun(dir)).toThrow(/owners.1 cannot be read/);
  expect(fs.readdirSync(`${dir}/owners`)).toEqual(["1"]);
});
