import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { source } from "../../test/sources.ts";
import { until, workspace } from "../../test/workspace.ts";

test("a cancelled campaign that catches its child's error starts no other", async () => {
  const space = workspace({
    "child.ts":
      source(`const wait = task({ name: "wait" }, async () => { log("began"); await gate("never", taskContext().signal); });
      export default campaign({ name: "child", backends: { i: inline() }, run: () => wait() });`),
    "parent.ts": source(`import { startRun } from "flowscope";
      export default campaign({ name: "parent", backends: { i: inline() }, async run() {
        for (;;) await (await startRun(here("child.ts"))).result().catch(() => {});
      } });`),
  });
  const run = await openRun(await space.start(["run", "parent.ts"]).id(), { workspace: space.dir });
  await until(() => space.lines("log").length > 0);
  await run.cancel();
  expect((await space.json("runs")).map(({ status }: any) => status)).toEqual(["cancelled", "cancelled"]);
});
