import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, choose, column, DEMO, fillIn, listedRuns, tab, verdict } from "./panes.ts";
import { openGate } from "./recorded.ts";

/** Holds the simulations of the demo's second cycle until the gate opens, so that a slow page cannot miss them. */
function holdSecondCycle(workspace: string, gate: string) {
  const file = path.join(workspace, "ai-hpc-coupling", "tasks.ts");
  const held = `const { existsSync } = await import("node:fs");
    while (taskContext().uid > "task.000009" && !existsSync(${JSON.stringify(gate)})) await sleep(50);
    return { x,`;
  const source = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, source.replace("timeoutMs: 5000,", "").replace("return { x,", held));
}

test("Run both shows the two versions live, and they are there again after a restart", async ({
  workspace,
  launch,
}) => {
  const gate = path.join(workspace, "gate");
  holdSecondCycle(workspace, gate);
  const { page, quit } = await launch();
  await choose(page, DEMO);
  await button(page, "Run both").click();
  const both = [column(page, "flowgentic"), column(page, "direct")];
  const [flowgentic, direct] = both;

  await test.step("in mid-run", async () => {
    for (const { status, progress, backend } of both) {
      await expect(status).toHaveText("running");
      await expect(progress.getByLabel(/^planner_agent to simulation_executor, taken 2×/)).toBeAttached();
      await expect(progress.getByRole("img", { name: /^uncertainty by cycle: 1 point/ })).toBeVisible();
      await expect(progress.getByLabel(/^simulation_executor, running/)).toBeVisible();
      await expect(backend("compute")).toContainText(/run_simulation.*running/);
    }
    await expect(verdict(page)).toContainText(/The same so far\s*[1-9]\d* components agree/);
    await expect(flowgentic.details.getByRole("tab", { name: "Decisions 2" })).toBeVisible();
    await expect(direct.details).toContainText("This run has recorded no decisions so far");
    openGate(gate);
  });

  await test.step("at the end", async () => {
    await expect(verdict(page).getByRole("status")).toHaveText("The same");
    for (const { header, progress } of both) {
      await expect(header).toContainText("45 of 45 tasks done");
      await expect(progress.getByLabel("uncertainty by cycle: 5 points, the latest 0.201314")).toBeVisible();
      await expect(progress.getByLabel("best_value by cycle: 5 points, the latest 0.0034089")).toBeVisible();
    }
    const last = flowgentic.details.getByRole("article", { name: "planner, cycle 4" });
    await expect(last).toContainText(
      /accepted.*2\.513392.*batch_size pass.*within_bounds pass.*distinct pass/,
    );
    await expect(direct.details).toContainText("This run recorded no decisions");
    await expectAccessible(page);
  });

  await test.step("a node filters both columns", async () => {
    await flowgentic.progress.getByRole("button", { name: /^analyst_agent/ }).click();
    for (const { backend } of both) {
      await expect(backend("compute")).toContainText("Nothing here matches");
      await expect(backend("ai").getByRole("listitem").first()).toHaveAttribute("aria-setsize", "10");
    }
    await page.keyboard.press("Escape");
    await expect(direct.backend("compute").getByRole("listitem").first()).toHaveAttribute(
      "aria-setsize",
      "20",
    );
  });

  await test.step("the retried simulation shows both attempts, in both columns and after a reload", async () => {
    await page.getByRole("button", { name: /^retried/ }).click();
    await flowgentic
      .backend("compute")
      .getByRole("button", { name: /attempt 1: / })
      .click();
    await page.reload();
    expect(page.url()).not.toContain("token");
    for (const { field } of both) {
      await expect(field("Attempt 1")).toContainText(/failed.*transient/i);
      await expect(field("Attempt 2")).toContainText("done");
      await expect(field("Arguments")).toContainText("1.8");
      await expect(field("Result")).toContainText("0.9045");
    }
  });

  await quit();
  const reopened = (await launch()).page;
  await expect(listedRuns(reopened)).toHaveText([/done/, /done/]);
  await expect(verdict(reopened).getByRole("status")).toHaveText("The same");
});

test("a stubborn planner is rejected twice, and another budget makes a difference", async ({ launch }) => {
  const { page } = await launch();
  await choose(page, DEMO, { "agent mode": "stubborn", budget: "10" });
  await button(page, "Run").click();
  const alone = column(page, "ai-hpc-coupling");
  await expect(alone.status).toHaveText("done");
  const decision = alone.details.getByRole("article", { name: "planner, cycle 2" });
  await expect(decision).toContainText(
    /attempt 1.*within_bounds fail: .+attempt 2.*within_bounds fail: .+fallback/,
  );
  await expect(decision).not.toContainText("distinct");

  await fillIn(page, { budget: "12" });
  await button(page, "Run").click();
  await expect(listedRuns(page)).toHaveText([/budget=12.*done/, /done/]);
  await page.getByRole("button", { name: /^Open \w+ beside/ }).click();
  await expect(verdict(page).getByRole("status")).toHaveText("Different");
  await verdict(page)
    .getByRole("button", { name: /^First at cycle/ })
    .click();
  await expect(column(page, "budget=10").field("Arguments")).toBeVisible();
  await verdict(page)
    .getByRole("button", { name: /differences?, \d+ notes?/ })
    .click();
  await expect(page.getByRole("row", { name: "budget 12 10" })).toBeVisible();

  await page.goBack();
  await expect(tab(page, "Overview")).toHaveAttribute("aria-selected", "true");
  await page.goBack();
  await expect(verdict(page)).toBeHidden();
  await expect(alone.status).toHaveText("done");
});
