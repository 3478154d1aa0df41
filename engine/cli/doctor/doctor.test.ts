import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { testPython } from "../../../test/python/interpreter.ts";
import { ROOT, workspace, Workspace } from "../../../test/workspace.ts";
import { describeOnSlurm, standIns, tool } from "../../backends/slurm/fixtures/cluster.ts";
import { MIN_NODE } from "../../system/installation.ts";
import { checkIndexFolder, checkWorkspace } from "./file-checks.ts";
import { checkNode } from "./node-check.ts";
import { checkPython } from "./python-check.ts";

const failure = (detail: string, fix: string) => ({
  verdict: "failed",
  detail: expect.stringContaining(detail),
  fix: expect.stringContaining(fix),
});

test("a sound machine passes, with no call to Slurm and nothing left in the workspace", async () => {
  const folder = workspace();
  const slurm = standIns(folder.path("bin"), { sbatch: "exit 1", squeue: "exit 1" });
  const env = { ...slurm.env, DISPLAY: "", WAYLAND_DISPLAY: "", SSH_CONNECTION: "yes" };
  const { code, stdout } = await folder.start(["doctor"], env).ended;
  expect(stdout).toMatch(
    /^ok +node .*\n(ok|warning) +python [^]*warning +desktop .*\n +Fix: .*--ssh[^]* index /,
  );
  expect([code, folder.lines("bin/calls"), fs.readdirSync(folder.dir)]).toEqual([0, [], ["bin"]]);
});

test("an old Node fails, by the version that the package asks for", async () => {
  expect(JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8")).engines.node).toBe(
    `>=${MIN_NODE}`,
  );
  const versions = vi
    .spyOn(process, "versions", "get")
    .mockReturnValue({ ...process.versions, node: "20.9.0" });
  const finding = checkNode();
  versions.mockRestore();
  expect(await finding).toEqual(failure("20.9.0", "needs no root"));
});

test.skipIf(!testPython)("Python is tried as a run would start it", () => {
  const folder = workspace({ "old/sitecustomize.py": "import sys; sys.version_info = (3, 9, 2)" });
  expect(checkPython(folder.dir, testPython)).toMatchObject({
    verdict: "ok",
    detail: expect.stringMatching(/with LangGraph \d/),
  });
  expect(checkPython(folder.dir, folder.path("none"))).toEqual(failure("no such file", "--python"));
  vi.stubEnv("PYTHONPATH", folder.path("old"));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(checkPython(folder.dir, testPython)).toEqual(failure("it is Python 3.9", ".venv"));
});

test("a file system that cannot keep runs or the index fails, each with its own fix", () => {
  const folder = workspace({ file: "" });
  onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
  vi.spyOn(fs, "linkSync").mockImplementation(() => {
    throw new Error("EPERM: operation not permitted, link");
  });
  expect(checkWorkspace(folder.dir)).toEqual(failure("EPERM", "hard links"));
  expect(fs.readdirSync(folder.dir)).toEqual(["file"]);
  fs.symlinkSync(folder.path("purged-scratch"), folder.path(".flowscope"));
  expect(checkWorkspace(folder.dir)).toEqual(failure("ENOENT", "can write to"));

  vi.stubEnv("TMPDIR", folder.path("file"));
  expect(checkIndexFolder(folder.dir)).toEqual(failure("cannot be kept", "TMPDIR"));
  vi.stubEnv("TMPDIR", folder.dir);
  vi.spyOn(fs, "statfsSync").mockReturnValue({ type: 0x0bd00bd0, bavail: 1e9, bsize: 4096 } as never);
  expect(checkIndexFolder(folder.dir)).toEqual(failure("on Lustre", "TMPDIR"));
});

describeOnSlurm("doctor --slurm", () => {
  test.for([
    ["runs a job", ["--slurm"], {}, "ok", /^Job \d+ ran Node \S+ on n\d/],
    ["names a refusal", ["--partition", "none"], {}, "failed", /[iI]nvalid partition/],
    [
      "cancels a job that waits",
      ["--slurm", "--wait", "1"],
      { sbatch: 'real --hold "$@"' },
      "failed",
      /has been cancelled/,
    ],
  ] as const)("%s", async ([, flags, bodies, verdict, detail], { expect, onTestFinished }) => {
    const folder = new Workspace();
    onTestFinished(() => folder.remove());
    const slurm = standIns(folder.path("bin"), bodies);
    const { code, stdout } = await folder.start(["doctor", "--json", ...flags], slurm.env).ended;
    expect(JSON.parse(stdout).at(-1)).toMatchObject({
      check: "slurm",
      verdict,
      detail: expect.stringMatching(detail),
    });
    expect([code, fs.readdirSync(folder.dir)]).toEqual([verdict === "ok" ? 0 : 1, ["bin"]]);
    const names = slurm.calls("sbatch").map((call) => /--job-name=(\S+)/.exec(call)![1]);
    expect(names.length).toBeLessThanOrEqual(1);
    for (const name of names)
      expect(await tool("squeue", "--noheader", "--states=PENDING", `--name=${name}`)).toBe("");
  });
});
