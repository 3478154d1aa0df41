import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { source } from "../../test/sources.ts";
import { workspace } from "../../test/workspace.ts";
import { blameFullDisk } from "./os/full-disk.ts";

/** Runs a program with a small disk of its own at `scratch`. */
const SMALL_DISK = [
  "unshare",
  "-Urm",
  "sh",
  "-c",
  'mount -t tmpfs -o size=4m none scratch && exec "$@"',
  "sh",
];
const canMount = spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "none", os.tmpdir()]).status === 0;

const FILLING = source(`
const sh = command({ name: "sh" }, (script) => ({ argv: ["sh", "-c", script] }));
const write = task({ name: "write" }, () => {
  try { fs.writeFileSync(taskContext().dir + "/out", "x"); } catch { throw new RangeError("No output."); }
});
const codes = (error) => (error ? [error.code ?? error.name, ...codes(error.cause)] : []);
const outcome = (future) => future.then(() => "done", (error) => [codes(error).join(), error.message]);
export default campaign({ name: "filling", backends: { t: threads({ workers: 1, workDir: "scratch" }) }, run: async () => [
  await outcome(sh("exit 1")),
  await outcome(sh("cat /dev/zero >big || { rm big; exit 1; }")),
  await outcome(sh("cat /dev/zero >big 2>/dev/null")),
  await outcome(write()),
  await outcome(sh("echo 1.234 >energy 2>/dev/null; true")),
] });`);

test.runIf(canMount)(
  "work that fails on a full disk names it, and has its code among the causes",
  async () => {
    const home = workspace({ "c.ts": FILLING, "scratch/.keep": "" });
    const { stdout } = await home.start(["run", "c.ts", "--json"], { LC_ALL: "C" }, SMALL_DISK).ended;
    const named = expect.stringMatching(
      /The disk that holds .*scratch.* is full\. Make room, then resume\.$/,
    );
    expect(JSON.parse(stdout).result).toEqual([
      ["exit", "sh exited with code 1, and wrote nothing to stderr."],
      ["exit,ENOSPC", expect.stringContaining("A disk that it wrote to is full")],
      ["exit,ENOSPC", named],
      ["RangeError,ENOSPC", named],
      ["exit,ENOSPC", named],
    ]);
  },
);

test("a quota is known by its number, is named once, and hides no earlier cause", () => {
  const { dir } = workspace();
  const write = vi.spyOn(fs, "writeFileSync").mockImplementation(() => {
    throw Object.assign(new Error("Unknown system error"), { errno: -os.constants.errno.EDQUOT });
  });
  onTestFinished(() => write.mockRestore());
  const error = new RangeError("No output.", { cause: "earlier" });
  expect(blameFullDisk(blameFullDisk(error, [dir]), [dir])).toBe(error);
  expect(error.message).toBe(
    `No output.\nThe disk that holds ${dir} is over your quota. Make room, then resume.`,
  );
  expect(error.cause).toMatchObject({ code: "EDQUOT", cause: "earlier" });
  for (const thrown of ["text", Object.freeze(new Error("Frozen."))])
    expect(blameFullDisk(thrown, [dir])).toMatchObject({ code: "EDQUOT", cause: thrown });
});
