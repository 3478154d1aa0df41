import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { electron, expectAccessible, flowscope, test } from "./app.ts";
import { button, choose, column, listedRuns } from "./panes.ts";

test("a run from a terminal appears live, with its programs' output", async ({ launch, workspace }) => {
  const { page } = await launch();
  await expect(page.getByText("No runs yet")).toBeVisible();
  const gate = path.join(workspace, "gate");
  const terminal = flowscope(workspace, "run", "gated.ts", "--gate", gate);
  try {
    await listedRuns(page)
      .getByRole("button", { name: /gated.*running/ })
      .click();
    const { backend, field, status, progress, details } = column(page, "gated");
    await expect(backend("compute").getByRole("button")).toHaveText([
      /relax .*gate\s*running/,
      /relax .*gate\s*pending.*–/,
    ]);
    await expect(progress.getByLabel("residual by step: 2 points, the latest NaN")).toBeVisible();
    await backend("compute").getByRole("button").first().click();
    await expect(field("stdout")).toContainText("stdout<b>relaxing</b> the lattice");
    await expect(field("stderr")).toContainText("mesh is coarse");
    await expectAccessible(page);

    fs.writeFileSync(gate, "");
    await expect(field("stdout")).toContainText("converged");
    await expect(status).toHaveText("done");
    await details.getByRole("tab", { name: "Result" }).click();
    await expect(details).toContainText("relaxed true");
    expect(await terminal.exited).toEqual([0, null]);
  } finally {
    terminal.child.kill("SIGKILL");
  }
});

test("quitting interrupts the window's own run; a detached one goes on, to be cancelled and deleted", async ({
  launch,
  workspace,
}) => {
  const first = await launch();
  try {
    await choose(first.page, "gated.ts");
    await button(first.page, "Run").click();
    await expect(listedRuns(first.page)).toHaveText([/running/]);
    await first.page.getByLabel("Start detached").check();
    await button(first.page, "Run").click();
    await expect(listedRuns(first.page)).toHaveText([/running/, /running/]);
    await first.quit();
    if (!electron)
      await expect(first.page.getByRole("alert")).toContainText("connection to Flowscope is lost");

    const { page } = await launch();
    await expect(listedRuns(page)).toHaveText([/running/, /interrupted/]);
    await listedRuns(page).first().getByRole("button").first().click();
    await button(page, "Cancel").click();
    await expect(column(page, "gated").status).toHaveText("cancelled");

    await button(page, "Delete").click();
    await button(page, "Keep").click();
    await expect(listedRuns(page)).toHaveText([/cancelled/, /interrupted/]);
    await button(page, "Delete").click();
    await button(page, "Delete run").click();
    await expect(listedRuns(page)).toHaveText([/interrupted/]);
    await expect(page.getByText("No run is open")).toBeVisible();
    expect(fs.readdirSync(path.join(workspace, ".flowscope", "runs"))).toHaveLength(1);
  } finally {
    // A test that fails half way must not leave the detached run behind.
    await flowscope(workspace, "cancel", "last").exited;
  }
});
