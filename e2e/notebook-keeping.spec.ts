import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { electron, expectAccessible, flowscope, test } from "./app.ts";
import { cell, openFile, percent, press, read, write } from "./notebook-parts.ts";
import { button } from "./panes.ts";

test("typing outlasts other editors, other tabs and a restart of the app", async ({
  launch,
  workspace,
  context,
}) => {
  test.skip(electron !== undefined, "The desktop app has no tabs.");
  const saved = (...cells: string[]) => expect.poll(() => read(workspace, "a.ts")).toBe(percent(...cells));
  write(workspace, "a.ts", percent("one;", "two;", "three;"));
  const app = await launch();
  const { page } = app;
  await openFile(page, "a.ts");
  await cell(page, 2).editor.click();

  // The cell with the caret is changed, moved and made Markdown by another editor.
  write(workspace, "a.ts", percent("one;", "new two;", "three;"));
  await expect(cell(page, 2).editor).toHaveText("new two;");
  await page.keyboard.type(" // max");
  await saved("one;", "new two; // max", "three;");
  write(workspace, "a.ts", `${percent("one;", "three;")}\n// %% [markdown]\n// new two; // max\n`);
  await expect(cell(page, 3).whole).toHaveAttribute("data-kind", "markdown");
  await page.keyboard.type(" x");
  await expect.poll(() => read(workspace, "a.ts")).toContain("// new two; // max x\n");
  write(workspace, "a.ts", percent("new two; // max x", "one;", "three;"));
  await expect(cell(page, 1).editor).toHaveText("new two; // max x");
  await page.keyboard.type("x");
  await saved("new two; // max xx", "one;", "three;");
  write(workspace, "a.ts", percent("one;", "three;", "new two; // max xx"));
  await expect(cell(page, 3).editor).toHaveText("new two; // max xx");
  await page.keyboard.type("x");
  await saved("one;", "three;", "new two; // max xxx");

  // Another tab deletes it.
  const other = await context.newPage();
  await other.goto(page.url());
  await cell(other, 3).editor.click();
  await press(other, "Escape", "d", "d");
  await expect(page.getByText("This cell was deleted elsewhere")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.type(" ind");
  await button(cell(page, 3).whole, "Move up").click();
  await button(cell(page, 2).whole, "Move down").click();
  await page.keyboard.type("ex");
  await saved("one;", "three;", "new two; // max xxx index");
  await page.evaluate(() => (document.activeElement as HTMLElement).blur());
  await page.keyboard.type("max index");

  // Both tabs type in a cell that one of them made, and which its undo then spares.
  await cell(page, 3).editor.click();
  await press(page, "Escape", "b", "Enter");
  await page.keyboard.type("// ");
  await expect(cell(other, 4).editor).toHaveText("//");
  await cell(other, 4).editor.click();
  await Promise.all([page.keyboard.type("abcdefgh"), other.keyboard.type("12345678")]);
  const typed = (pattern: RegExp) =>
    read(workspace, "a.ts").split("// %%\n").slice(4).join("|").replace(pattern, "");
  await expect.poll(() => [typed(/[^a-z|]/g), typed(/[^\d|]/g)]).toEqual(["abcdefgh", "12345678"]);
  await expect(cell(page, 4).editor).toContainText("8");
  await press(page, "Escape", "z");
  await expect(page.getByRole("alert")).toContainText("edited elsewhere");
  await press(page, "d", "d");
  await saved("one;", "three;", "new two; // max xxx index");

  // The app is killed, the file changes, and the old tab is typed in before the app is back.
  await cell(page, 1).editor.click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await app.kill();
  await expect(page.locator(".save-state")).toHaveText("Not connected");
  await page.keyboard.type(" // off");
  await expect(page.locator(".save-state")).toHaveText("Not saved");
  write(workspace, "a.ts", percent("zero;", "one;", "3;"));
  const { child, exited } = flowscope(workspace, "open", "--no-open", "--port", new URL(page.url()).port);
  try {
    await other.goto((await once(createInterface(child.stdout), "line"))[0]);
    await expect(cell(page, 3).editor).toHaveText("3;");
    await page.keyboard.type("line");
    await saved("zero;", "one; // offline", "3;");
  } finally {
    child.kill();
    await exited;
  }
});

test("a notebook's cells are cut and pasted whole, its links lead on, and it is restored, renamed and deleted", async ({
  launch,
  workspace,
}) => {
  const outputs = [{ output_type: "stream", name: "stdout", text: "hours of work" }];
  const text = (source: string) => ({ cell_type: "markdown", source, metadata: {} });
  const notebook = (last: string, first = "[Down](#The-end), [on](sub/other%20one.ts#far-away)") =>
    JSON.stringify({
      nbformat: 4,
      nbformat_minor: 4,
      metadata: {},
      cells: [
        text(first),
        { cell_type: "code", source: "simulate()", outputs, execution_count: 1, metadata: {} },
        text(`${"A line.\n\n".repeat(40)}## The end`),
        { cell_type: "code", source: last, outputs: [], execution_count: null, metadata: {} },
      ],
    });
  write(workspace, "a.ipynb", notebook("1"));
  fs.mkdirSync(path.join(workspace, "sub"));
  write(workspace, "sub/other one.ts", `${percent("1;\n".repeat(60))}\n// %% [markdown]\n// # Far away!\n`);
  const { page } = await launch();
  await openFile(page, "a.ipynb");
  await page.getByRole("link", { name: "Down" }).click();
  await expect(page.getByRole("heading", { name: "The end" })).toBeInViewport();

  await press(page, "k", "x", "j", "v");
  await expect(cell(page, 4).output).toHaveText("hours of work");
  await page.getByRole("link", { name: "on", exact: true }).click();
  await expect(page.getByRole("heading", { name: "Far away!" })).toBeInViewport();
  await press(page, "v");
  await expect(cell(page, 3).output).toHaveText("hours of work");
  await cell(page, 3).editor.fill("");
  await press(page, "Control+Enter");
  await expect(cell(page, 3).whole).toBeFocused();
  await expect(cell(page, 3).output).toBeHidden();

  await openFile(page, "a.ipynb");
  await cell(page, 4).whole.scrollIntoViewIfNeeded();
  await cell(page, 4).editor.fill("simulate(2)");
  await expect.poll(() => read(workspace, "a.ipynb")).toContain("simulate(2)");
  write(workspace, "a.ipynb", notebook("1", "Their words"));
  await expect(page.getByRole("alert")).toContainText("lacks edits made here");
  await button(page, "Load the file").click();
  await expect(cell(page, 2).whole).toContainText("simulate()");
  await button(page, "Earlier versions").click();
  await expect(page.getByRole("dialog")).toContainText("simulate(2)");
  await expectAccessible(page);
  await button(page, "Restore this version").click();
  await expect.poll(() => read(workspace, "a.ipynb")).toMatch(/Their words.*The end.*simulate\(2\)/);

  await button(page, "Rename the notebook").click();
  await page.keyboard.type("b\n");
  await expect(page.getByRole("heading", { name: "b.ipynb" })).toBeVisible();
  fs.renameSync(path.join(workspace, "b.ipynb"), path.join(workspace, "sub/c.ipynb"));
  await expect(page).toHaveURL(/file=sub%2Fc\.ipynb/);
  await button(page, "Delete the notebook").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(button(page, "sub/c.ipynb")).toBeHidden();
  await button(page, "New notebook").click();
  await page.keyboard.type("sub/c");
  await page.getByLabel("Language").selectOption("Python");
  await button(page, "Create").click();
  await expect(page.getByRole("article")).toHaveCount(1);
  expect(JSON.parse(read(workspace, "sub/c.ipynb")).metadata.kernelspec.language).toBe("python");
});
