import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { findPython } from "../scripts/python.mjs";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, column, listedRuns, press, startPaused, tab, verdict } from "./panes.ts";

const python = findPython();

test.skip(!python, "There is no Python environment for the tests.");
test.beforeAll(() => void (process.env.FLOWSCOPE_PYTHON = python));
test.afterAll(() => void Reflect.deleteProperty(process.env, "FLOWSCOPE_PYTHON"));

test("Python's values are shown as tables, plots and reprs, and its tracebacks link to the line", async ({
  launch,
  workspace,
}) => {
  await flowscope(workspace, "run", "python-values/campaign.ts").exited;
  const { page } = await launch();
  await listedRuns(page).first().click();
  const run = column(page, "python-values");
  const select = (name: string) =>
    page.getByRole("button", { name: new RegExp(`^task\\.\\d+ ${name}`) }).click();
  await expect(run.details).toContainText("ValueError: The step is too long.");
  await expect(run.details.locator("mark").first()).toHaveText(/raise ValueError/);

  await tab(page, "Tasks").click();
  await select("survey");
  const result = run.field("Result");
  await expect(run.field("Arguments")).toContainText(/None.*True/);
  await expect(result).toContainText("(None, True, 1.0, {1: 'a'})");
  await expect(result).toContainText("Ridge(alpha=2)");
  for (const name of [/^table DataFrame 45×3/, /^atoms Atoms Cu4/, /^positions float64 4×3/])
    await result.getByRole("button", { name }).click();
  await expect(result.getByRole("img", { name: /^Cu4 in 3D/ })).toBeVisible();
  const [table, positions] = [result.getByRole("table").first(), result.getByRole("table").last()];
  await expect(table.getByRole("row").nth(3).getByRole("cell")).toHaveText(["<b>", "0.921061", "False"]);
  await expect(positions.getByRole("row").nth(2).getByRole("cell")).toHaveText(["0.0", "1.805", "1.805"]);
  await button(result, "Last page").click();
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
});

test("a Python campaign is started, stopped, edited, forked and exported", async ({
  launch,
  workspace,
}, info) => {
  const { page } = await launch();
  const { header, status, progress, details, field } = await startPaused(
    page,
    "ai-hpc-coupling-python/campaign.py",
    "ai-hpc-coupling-python",
    { pace: "0" },
  );
  await expect(header).toContainText("before step 0, planner_agent");
  await progress.getByRole("button", { name: /^planner_agent, paused/ }).click();
  const condition = page
    .getByRole("region", { name: /^Breakpoint of/ })
    .getByLabel("Condition on planner_agent");
  await condition.fill("0.5 < uncertainty < 0.7 and strategy is not None");
  await condition.press("Enter");
  await expect(button(page, "Breakpoints 1")).toBeVisible();
  await press(page, "F5", "Continue");
  await expect(header).toContainText(/before step 12.*Breakpoint on planner_agent/);
  await expect(field("Values")).toContainText("uncertainty 0.6655");
  await button(progress, "Breakpoint on planner_agent").click();
  await page.keyboard.press("Escape");

  await button(details, "Edit").click();
  await details.getByLabel("radius").fill('"wide"');
  await button(details, "Apply").click();
  await expect(details.getByRole("alert")).toContainText("schema refuses this value of radius");
  await details.getByLabel("radius").fill("0.5");
  await button(details, "Apply").click();
  await expect(field("Values")).toContainText("radius 0.5");
  await press(page, "F10", "Step");
  await expect(field("Last step")).toContainText("→ 2.363334");
  await expectAccessible(page);
  await press(page, "F5", "Continue");
  await expect(status).toHaveText("done");
  await expect(tab(details, "Decisions")).toHaveText("Decisions 5");

  await page.getByRole("slider", { name: "Moment" }).fill("8");
  await expect(header).toContainText("shown before step 8");
  await button(header, "Fork").click();
  await page.getByRole("dialog").getByLabel("radius").fill("0.6");
  await page.getByRole("dialog").getByLabel("Start paused").check();
  await button(page, "Fork run").click();
  const fork = column(page, "fork");
  await expect(fork.header).toContainText("before step 8,");
  await press(page, "F10", "Step");
  await expect(fork.header).toContainText("before step 9,");
  await press(page, "F5", "Continue");
  await expect(fork.progress.getByLabel("uncertainty by cycle: 4 points, the latest 0.1815")).toBeVisible();
  await expect(fork.status).toHaveText("done");
  await expect(verdict(page)).toContainText(/Different.*cycle 2/);

  const file = info.outputPath("run.html");
  await flowscope(workspace, "export", "last", "--format", "html", "--output", file).exited;
  await page.goto(pathToFileURL(file).href);
  await tab(page, "Spans").click();
  await expect(page.getByRole("list", { name: "Spans" })).toContainText("accept.attempt planner");
});
