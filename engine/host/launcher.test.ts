import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { source } from "../../test/sources.ts";
import { until, workspace } from "../../test/workspace.ts";
import { launchRuns } from "../running/launch.ts";
import { PreparedRun } from "../running/prepared-run.ts";
import { Run } from "../client/run.ts";
import { listRuns } from "../store/runs/catalogue.ts";
import { Sweeps } from "./sweeps.ts";
import { Launcher } from "./launcher.ts";

function launcherOf(files: Record<string, string>) {
  const home = workspace(files);
  const launcher = new Launcher(home.dir);
  onTestFinished(() => launcher.close());
  return { home, launcher };
}

const echoing = (fields: string) =>
  source(`export default campaign({ name: "c", backends: { i: inline() },
    settings: z.object({ ${fields} }), run: ({ settings }) => settings });`);

test("a sweep takes a campaign that is listed as FILE#NAME, as a project's graphs are", async () => {
  const { home, launcher } = launcherOf({ "c.ts": echoing("a: z.number().max(5)") });
  const sweep = { file: "c.ts#c", runs: [{ a: "1" }, { a: "9" }], detach: false, limit: 1 };
  await expect(new Sweeps(launcher).start(sweep)).rejects.toThrow("(--a) cannot be 9");
  expect(listRuns(home.dir)).toEqual([]);
});

test("a sweep loads its runs a batch at a time, however many may go at once", async () => {
  const { launcher } = launcherOf({ "c.ts": echoing("a: z.number()") });
  const start = vi.spyOn(launcher, "start").mockRejectedValue(new Error("No room"));
  const sweeps = new Sweeps(launcher);
  const runs = Array.from({ length: 200 }, (_, a) => ({ a: String(a) }));
  await sweeps.start({ file: "c.ts", runs, detach: false, limit: 200 });
  await until(() => sweeps.list()[0]?.problem === "No room");
  expect(start.mock.calls.map(([request]) => request.runs)).toEqual([runs.slice(0, 16)]);
  expect(sweeps.list()).toMatchObject([{ total: 200, waiting: 0, running: 0, ended: 0 }]);
});

test("a resume reads its settings by the campaign as it is now", async () => {
  const { home, launcher } = launcherOf({ "c.ts": echoing("a: z.number()") });
  const [{ id }] = await launcher.start({ file: "c.ts", runs: [{ a: "1" }], detach: false });
  const run = new Run(home.runDir(id));
  await run.result();
  await launcher.resume(id, { settings: { a: "2" }, detach: false });
  await run.result();
  home.write("c.ts", echoing("a: z.number(), b: z.number()"));
  await launcher.resume(id, { settings: { b: "3" }, detach: false });
  expect(await run.result()).toEqual({ a: 2, b: 3 });
});

test("closing does not wait for a campaign that never finishes loading", async () => {
  const { home, launcher } = launcherOf({ "c.ts": source('log("loading"); for (;;);') });
  const asked = Promise.allSettled([
    launcher.load("c.ts"),
    launcher.start({ file: "c.ts", runs: [{}], detach: false }),
  ]);
  await until(() => home.lines("log").length === 2);
  await launcher.close();
  expect(await asked).toMatchObject(Array(2).fill({ reason: { message: "Flowscope is shutting down." } }));
  expect(fs.readdirSync(home.path(".flowscope", "runs"))).toEqual([]);
});

test("if one of several runs cannot start, those before it are interrupted and the rest leave no trace", async () => {
  const home = workspace({
    "c.ts": source(
      'export default campaign({ name: "c", backends: { i: inline() }, run: () => gate("never") });',
    ),
  });
  // oxlint-disable-next-line typescript/unbound-method
  const { start } = PreparedRun.prototype;
  const spy = vi
    .spyOn(PreparedRun.prototype, "start")
    .mockImplementationOnce(start)
    .mockRejectedValueOnce(new Error("No room"));
  onTestFinished(() => spy.mockRestore());
  await expect(launchRuns(home.dir, "c.ts", [{}, {}])).rejects.toThrow("No room");
  expect(listRuns(home.dir)).toMatchObject([{ status: "interrupted" }]);
  expect(fs.readdirSync(home.path(".flowscope", "runs"))).toHaveLength(1);
});
