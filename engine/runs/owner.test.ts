import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../../test/workspace.ts";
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
