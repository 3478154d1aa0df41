import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect } from "@playwright/test";
import { mustSkip, startSlurm } from "../engine/backends/slurm/fixtures/local-slurm.ts";
import { missingForSlurm } from "../scripts/cluster-tools.mjs";
import { expectAccessible, test } from "./app.ts";
import { button, column, listedRuns, start } from "./panes.ts";

const queue = () => execFileSync("squeue", ["--noheader", "--array", "--format=%T"], { encoding: "utf8" });

test("each task shows its Slurm job, and quitting leaves the jobs", async ({ launch, workspace }) => {
  test.skip(mustSkip("the window on Slurm", missingForSlurm()));
  const stopSlurm = await startSlurm();
  try {
    const first = await launch();
    const gate = path.join(workspace, "gate");
    const { backend, field } = await start(first.page, "on-slurm.ts", "on-slurm", { gate });
    const rows = backend("compute").getByRole("button");
    await expect(rows).toHaveText([
      /1_0 · n\d .*gate\s*running/,
      /1_1 · n\d .*gate\s*running/,
      /1_2 · Resources .*gate\s*pending/,
    ]);
    await rows.last().click();
    await expect(field("Slurm job")).toHaveText(/1_2 queued for [\d.]+\sm?s: Resources/);
    await rows.first().click();
    await expect(field("Slurm job")).toHaveText(/1_0 on n\d · started [\d.]+\sm?s after it was queued/);
    await expect(field("stdout")).toContainText("relaxing");
    await expectAccessible(first.page);
    await first.quit();
    expect(queue().split("\n").sort()).toEqual(["", "PENDING", "RUNNING", "RUNNING"]);

    const { page } = await launch();
    await listedRuns(page)
      .getByRole("button", { name: /on-slurm.*interrupted/ })
      .click();
    const again = column(page, "on-slurm");
    await expect(page.getByText("The run has left 3 jobs with Slurm")).toBeVisible();
    await expect(again.backend("compute").getByRole("button")).toHaveText([
      /in Slurm/,
      /in Slurm/,
      /in Slurm/,
    ]);
    await again.backend("compute").getByRole("button").first().click();
    await expectAccessible(page);
    await button(page, "Cancel them").click();
    await expect(again.status).toHaveText("cancelled");
    await expect(page.getByText("The run has left")).toBeHidden();
    expect(queue()).toBe("");
  } finally {
    await stopSlurm();
  }
});
