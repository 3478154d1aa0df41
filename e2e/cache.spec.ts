import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, column } from "./panes.ts";
import { record, visit } from "./recorded.ts";

const CAMPAIGN = `
import { campaign, inline, task } from "flowscope";
import { z } from "zod";
export const relax = task({ name: "relax", cache: true }, (metal: string, cutoff: number) => metal.length * cutoff);
export default campaign({
  name: "cached",
  settings: z.object({ cutoff: z.number() }),
  backends: { here: inline() },
  run: async ({ settings }) => [await relax("Cu", 400), await relax("Ni", settings.cutoff)],
});
`;

test("a cached task leads to its source, and one that ran says what differed", async ({
  workspace,
  launch,
}) => {
  fs.writeFileSync(path.join(workspace, "cached.ts"), CAMPAIGN);
  const [source] = await record(workspace, "cached.ts", "--cutoff", "400");
  const [[id], { page }] = await Promise.all([record(workspace, "cached.ts", "--cutoff", "520"), launch()]);
  await visit(page, `run=${id}&left=task.000002&tab=selection`);
  const run = column(page, "cached");
  await expect(run.header).toContainText("1 cached, saving");
  await button(run.field("Why it ran"), "Ask the record and the cache").click();
  await expect(run.field("Why it ran")).toContainText("the argument cutoff: 400 → 520");
  await expectAccessible(page);
  await run
    .backend("here")
    .getByRole("button", { name: /cached/ })
    .click();
  await button(run.field("Cached"), `task.000001 of run ${source}`).click();
  await expect(run.header).toContainText(source);
  await expect(run.field("Attempt 1")).toContainText("done");
});
