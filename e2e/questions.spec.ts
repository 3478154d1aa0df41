import fs from "node:fs";
import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, DEMO, start, tab } from "./panes.ts";

test("where is it, and how did it get here? Every edge taken is drawn, unlike one only possible", async ({
  launch,
}) => {
  const { page } = await launch();
  await expect((await start(page, "routes.ts", "routes")).status).toHaveText("done");
  await tab(page, "Graph").click();
  const graph = page.getByRole("region", { name: "Graph of routes" });
  const stroke = (edge: string) =>
    graph
      .getByLabel(edge, { exact: true })
      .locator("path")
      .evaluate((path) =>
        ["stroke", "stroke-width", "stroke-dasharray"].map((name) =>
          getComputedStyle(path).getPropertyValue(name),
        ),
      );
  const fanOut = await stroke("propose to simulate, taken 6×");
  const loop = await stroke("decide to propose, taken 1×");
  const possible = await stroke("decide to escalate, not taken");
  const jump = await stroke("decide to publish, taken 1×, a jump");
  expect(fanOut).toEqual(loop);
  expect(possible.map((look, n) => look === loop[n])).toEqual([false, false, true]);
  expect(jump.map((look, n) => look === loop[n])).toEqual([true, true, false]);
  await expect(button(graph, "simulate, done, 6 runs")).toContainText(/6 runs · .*\d m?s/);
  await expect(button(graph, "escalate, pending, 0 runs")).toBeVisible();
  await expect(button(graph, "review:sign, done, 2 runs")).toBeVisible();
  await expectAccessible(page);

  await button(graph, "Fold review").click();
  await page.reload();
  await expect(button(graph, "review, done, 2 runs")).toBeVisible();
  await expect(graph.getByLabel("review to decide, taken 2×")).toBeAttached();
  await expect(button(graph, "review:sign, done, 2 runs")).toBeHidden();
  await page.goBack();
  await expect(tab(page, "Overview")).toHaveAttribute("aria-selected", "true");
});

test("why did it fail, and which task was that? Users' text stays text", async ({ launch }) => {
  const { page } = await launch();
  const { status, details, field } = await start(page, "throws.ts", "throws");
  await expect(status).toHaveText("failed");

  await test.step("it opens on the root cause", async () => {
    await expect(details.getByRole("tab", { selected: true })).toHaveText("Error");
    await expect(details.getByRole("heading").first()).toHaveText("<i>mesh</i>");
    await expect(details).toContainText(
      /RangeError: <img src=x> has 7 cells.*throws.ts:5.*Caused by Error: Öut of grid/s,
    );
    await expect(details.locator("mark").first()).toContainText("if (cells < 10) throw new RangeError");
    await expect(field("Arguments")).toContainText("7");
    await expect(field("stdout")).toContainText("meshing 7 cells");
    await expect(field("Lost")).toContainText(/task.000004 =solve\(\) failed.*reuses the 2 finished tasks/);
    await expectAccessible(page);
  });

  await test.step("with no graph, its dependencies are drawn", async () => {
    await tab(page, "Graph").click();
    await expect(page.getByLabel("task.000003 feeds task.000004")).toBeAttached();
    await expect(page.getByLabel("task.000002 precedes task.000003")).toBeAttached();
    await button(page, "=solve(), done, task.000002").click();
    await expect(field("Result")).toContainText("128");
  });

  await test.step("arguments and results are columns, to sort, filter and plot", async () => {
    await tab(page, "Tasks").click();
    const table = page.getByRole("region", { name: "Table of throws" });
    const rows = table.getByRole("listitem");
    await button(table, "cells").click();
    await expect(rows).toHaveText([
      /003.*failed7–.*has 7 cells/,
      /001.*done6464/,
      /002.*done64128/,
      /004.*result of task.000003/,
    ]);
    await page.getByLabel("Filter by value").fill("cels > 7");
    await expect(table.getByRole("alert")).toContainText('None of these tasks has "cels"');
    await page.getByLabel("Filter by value").fill("cells > 7");
    await expect(rows).toHaveCount(2);
    await button(page, "Plot").click();
    await table.getByLabel("x axis").selectOption("number");
    await expect(table.getByRole("img", { name: "result against task number: 2 points" })).toBeVisible();
    await table.locator("circle", { hasText: "task.000001" }).click();
    await expect(rows.first().getByRole("button")).toHaveAttribute("aria-current", "true");
    await expect(field("Result")).toContainText("64");
    await table.getByRole("button", { name: /^Columns/ }).click();
    await page.getByRole("checkbox", { name: "result" }).uncheck();
    await button(page.getByRole("dialog"), "Close").click();
    await expect(button(table, "result")).toBeHidden();
    await page.getByLabel("Filter by value").fill("");
  });

  await test.step("the table searches, filters, sorts and saves", async () => {
    const rows = page.getByRole("region", { name: "Table of throws" }).getByRole("listitem").locator("code");
    const expectRows = (...numbers: number[]) =>
      expect(rows).toHaveText(numbers.map((n) => `task.00000${n}`));
    const search = page.getByRole("searchbox");
    await search.fill("öUT mesh</i>");
    await expect(rows.first()).toHaveText("task.000003");
    await search.fill("%' OR 1=1 --");
    await expect(page.getByText("Nothing matches")).toBeVisible();
    await search.fill("");
    const byName = page.getByRole("group", { name: "Sort by" }).getByRole("button", { name: /^name/ });
    await byName.click();
    await expectRows(1, 3, 2, 4);
    await byName.click();
    await expectRows(2, 4, 1, 3);
    await expectAccessible(page);
    const failed = page.getByRole("button", { name: /^failed \d/ });
    await expect(failed).toHaveText("failed 2");
    await page.getByLabel("In state").selectOption("done");
    await page.reload();
    await expectRows(2, 1);
    await expect(failed).toHaveText("failed 0");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Save as CSV").click(),
    ]);
    const lines = fs
      .readFileSync(await download.path(), "utf8")
      .trim()
      .split("\r\n");
    expect(lines.slice(1).map((line) => line.split(",")[2])).toEqual([`"'=solve()"`, '"<i>mesh</i>"']);
  });
});

test("why did it simulate this point, and what do the agents hold? All by keyboard", async ({ launch }) => {
  const { page } = await launch();
  const { status, details, field } = await start(page, DEMO, "ai-hpc-coupling", {
    "agent mode": "corrects",
    budget: "8",
  });
  await expect(status).toHaveText("done");
  await expect(field("Rates")).toHaveText(
    "first try 0% re-asked 100% fallback 0% rejected by within_bounds 2×",
  );

  await page.keyboard.press("Control+k");
  await page.keyboard.type("go tasks");
  await expect(page.getByRole("dialog").getByRole("option", { selected: true })).toHaveText(/^Go to Tasks/);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("searchbox")).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("simulation");
  await page.getByLabel("Backend", { exact: true }).selectOption("compute");
  await page.getByLabel("Cycle", { exact: true }).fill("1");
  const table = page.getByRole("region", { name: "Table of ai-hpc-coupling" });
  await expect(table).toContainText("4 rows");
  await table.getByRole("listitem").first().getByRole("button").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(field("Arguments")).toContainText("3.266667");
  await expect(field("Asked by")).toContainText(/cycle 1.*block simulation_executor/);
  await expect(field("Follows")).toContainText(
    /cycle 1.*accepted.*attempt 1.*within_bounds fail: .*7\.2.*attempt 2.*candidates\[3\] 7\.2 → 6\.2/,
  );
  await expectAccessible(page);

  await button(field("Follows"), "attempt 2").press("Enter");
  await expect(details.getByRole("heading").first()).toHaveText("reason_about_plan");
  await expect(field("Part of")).toContainText("cycle 1");
  await button(details, "State before step 4 (planner_agent)").press("Enter");
  await expect(field("Values")).toContainText("radius 2.2");

  await page.keyboard.press("\\");
  await tab(details, "State").press("ArrowRight");
  await expect(field("State")).toContainText("updates 2");
  await expect(field("Actions").getByRole("listitem").nth(2)).toContainText(/update.*updates 0 → 1/);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText(/Step F10/);
  await expectAccessible(page);
});

test("values of every kind are readable, page in, and can be copied", async ({ launch }) => {
  const { page } = await launch();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const { details } = await start(page, "values.ts", "values");
  await expect(details).toContainText(
    '[NaN, -0, null, undefined, 10n, 1970-01-01T00:00:00.000Z, Map {key: ""}]',
  );
  await details.getByRole("button", { name: /^spectrum/ }).click();
  await expect(details.getByRole("img", { name: "A plot of the numbers, from -9 to 9" })).toBeVisible();
  await expectAccessible(page);
  await button(details, "Show more (49,900 items left)").click();
  await expect(button(details, "Show more (49,800 items left)")).toBeVisible();

  await details.getByRole("button", { name: /^log/ }).click();
  await expect(details).not.toContainText("the end");
  await button(details, "Show more (8,007 characters left)").click();
  await expect(details).toContainText("the end");
  await button(details, "Copy spectrum").click();
  const copied = async () => JSON.parse((await page.evaluate(() => navigator.clipboard.readText())) || "[]");
  await expect.poll(async () => (await copied()).length).toBe(50_000);
  expect((await copied())[30_000]).toBe("NaN");
});
