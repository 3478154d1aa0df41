import fs from "node:fs";
import { expect, test } from "vitest";
import { testPython } from "../../test/python/interpreter.ts";
import { source } from "../../test/sources.ts";
import { until, workspace } from "../../test/workspace.ts";

const campaign = (run: string) =>
  source(`
const square = task({ name: "square" }, (x) => { console.log(x); if (x < 0) throw new Error("negative in " + __dirname); return x * x; });
export default campaign({ name: "c", backends: { i: inline() }, run: ${run} });`);

test("a failure shows the error inside an AggregateError, and how to go on", async () => {
  const home = workspace({ "c.ts": campaign("() => Promise.any([square(-1), square(-2)])") });
  const { stderr } = await home.flowscope("run", "c.ts");
  expect(stderr).toMatch(/AggregateError.*\n {2}caused by .*c\.ts:\d+: Error: negative in /);
  expect(stderr).toContain(`negative in ${home.dir}\n`);
  expect(stderr).toMatch(/cause is fixed, go on with: flowscope resume \w+/);
  fs.rmSync(home.path("c.ts"));
  expect((await home.flowscope("resume", "last")).stderr).toContain("c.ts, which is gone. Put it back");
});

test("a command whose run is paused says how to go on, and show says where its tasks printed", async () => {
  const home = workspace({ "c.ts": campaign("() => square(3)") });
  const { output, ended } = home.start(["run", "c.ts", "--paused"]);
  const id = await until(() => /paused: .*flowscope resume (\w+)/.exec(output.stderr)?.[1]);
  await home.flowscope("resume", id);
  expect((await ended).stdout).toBe("9\n");
  const folder = /printed is in (.*),/.exec((await home.flowscope("show", id)).stdout)?.[1];
  expect(fs.readFileSync(`${folder}/task.000001.1.stdout`, "utf8")).toBe("3\n");
});

test.skipIf(!testPython)("a Python script is told what would make it a campaign", async () => {
  const { code, stderr } = await workspace({ "c.py": "print(1)" }).flowscope(
    "run",
    "c.py",
    "--python",
    testPython,
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining("Put @campaign above a function")]);
});
