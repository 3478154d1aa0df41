import { expect } from "@playwright/test";
import { findPython } from "../scripts/python.mjs";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, column, listedRuns, tab } from "./panes.ts";

const python = findPython();

test("Python's values are shown as tables, plots and reprs, and its tracebacks link to the line", async ({
  launch,
  workspace,
}) => {
  test.skip(!python, "There is no Python environment for the tests.");
  await flowscope(workspace, "run", "python-values/campaign.ts", "--python", python!).exited;
  const { page } = await launch();
  await listedRuns(page).first().click();
  const run = column(page, "python-values");
  const select = (name: string) => page.getByText(name, { exact: true }).first().click();
  await expect(run.details).toContainText("ValueError: The step is too long.");
  await expect(run.details.locator("mark").first()).toHaveText(/raise ValueError/);
  await expectAccessible(page);

  await tab(page, "Tasks").click();
  await select("survey");
  const result = run.field("Result");
  await expect(run.field("Arguments")).toContainText(/None.*True/);
  await expect(result).toContainText("(None, True, 1.0, {1: 'a'})");
  await expect(result).toContainText("Ridge(alpha=2)");
  for (const name of [/^table DataFrame 45×3/, /^atoms Atoms Cu4/, /^positions float64 4×3/])
    await result.getByRole("button", { name }).click();
  const [table, positions] = [result.getByRole("table").first(), result.getByRole("table").last()];
  await expect(table.getByRole("row").nth(3).getByRole("cell")).toHaveText(["<b>", "0.921061", "False"]);
  await expect(positions.getByRole("row").nth(2).getByRole("cell")).toHaveText(["0.0", "1.805", "1.805"]);
  await button(result, "Last").click();
  await expect(table.getByRole("row")).toHaveCount(6);
  await expectAccessible(page);
  await result.getByRole("button", { name: /^curve float64 45/ }).click();
  await expect(result.locator(".sparkline").first()).toBeVisible();

  await select("script");
  const error = run.details.locator(".error-view").first();
  await expect(error).toHaveText(/^ValueError: The step is too long\./);
  await expect(error.locator("pre.traceback")).toContainText("Traceback (most recent call last):");
  await expectAccessible(page);
  await error.getByRole("button", { name: /lab\.py:\d+/ }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("raise ValueError");
  await expectAccessible(page);
});
