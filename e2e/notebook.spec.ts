import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { cell, enter, openFile, percent, press, read, write } from "./notebook-parts.ts";
import { button, listedRuns, verdict } from "./panes.ts";

test("from an empty page to a task, with completion, types, errors and stale marks", async ({
  launch,
  workspace,
}) => {
  const { page } = await launch();
  await button(page, "New notebook").click();
  await page.keyboard.type("first\n");
  await expect(cell(page, 1).editor).toBeFocused();

  await page.keyboard.type('import { task } from "flowscope";');
  await press(page, "Shift+Enter");
  await enter(page, 'export const square = task({ name: "square" }, (x: number) => ({ x, y: x * x }));');
  await enter(page, "const xs = [3, 1, 2];");
  await page.keyboard.type("await Promise.all(xs.map((x) => squ");
  await page.getByRole("option", { name: "square" }).click();
  await page.keyboard.type("(x)))");
  await press(page, "Shift+Enter");
  const table = cell(page, 4).output;
  await button(table, "y").click();
  await expect(table.locator("td:last-child")).toHaveText(["1", "4", "9"]);

  await cell(page, 4).editor.getByText("square").hover();
  await expect(page.locator(".code-card")).toContainText("square(x: Deferred<number>): Future<");

  // Declared again with another type: no error where it is declared, a true one where it is used.
  await cell(page, 5).editor.click();
  await enter(page, 'const xs = "text";');
  await enter(page, "1;\nxs.map(String)");
  await expect(cell(page, 6).problems).toHaveText(["map"]);
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(1);
  await expect(cell(page, 6).output).toContainText("TypeError: xs.map is not a function");
  await button(page, "Outline and variables").click();
  await expect(page.getByRole("region", { name: "Variables" })).toContainText("xsstring'text'");
  await button(cell(page, 6).output, "at cell 6, line 2").click();
  await enter(page, "xs.length");
  await expect(cell(page, 6).output).toHaveText("4");

  await cell(page, 2).editor.fill(
    'export const square = task({ name: "square" }, (x: number) => ({ x, y: -x }));',
  );
  await expect(cell(page, 2).progress).toHaveText("edited");
  await expect(cell(page, 4).progress).toHaveText("stale");
  await expectAccessible(page);
  await cell(page, 3).editor.click();
  await press(page, "Control+Enter");
  await button(page, "Run 2 outdated cells").click();
  await expect(table.locator("td:last-child")).toHaveText(["-3", "-1", "-2"]);
  await expect.poll(() => read(workspace, "first.ipynb")).toContain("<td>-3</td>");
});

test("Jupyter's keys arrange the cells, in a notebook of 300", async ({ launch, workspace }) => {
  const many = Array.from({ length: 298 }, (_, n) => `const v${n} = ${n};`);
  write(workspace, "keys.ts", percent("one;\ntwo;", "three;", ...many));
  const saved = (...start: string[]) =>
    expect.poll(() => read(workspace, "keys.ts")).toBe(start.join("\n") + "\n" + percent(...many));
  const { page } = await launch();
  await openFile(page, "keys.ts");
  await expect(cell(page, 1).whole).toBeFocused();

  await press(
    page,
    "Enter",
    "End",
    "Control+Shift+Minus",
    "Escape",
    "Control+Shift+ArrowDown",
    "a",
    "m",
    "Enter",
  );
  await page.keyboard.type("# Mass $m^2$");
  await press(page, "Shift+Enter");
  await expect(cell(page, 3).whole.getByRole("heading").locator(".katex")).toBeVisible();
  const text = "// %% [markdown]\n// # Mass $m^2$\n";
  await saved(percent("one;", "three;"), text, percent("two;"));
  await press(page, "d", "d", "k", "k", "x", "k", "k", "v");
  await saved(percent("one;", "three;"), text);
  await press(page, "z", "z", "z", "k", "k", "k", "Shift+M");
  await saved(percent("one;\n\nthree;"), text, percent("two;"));

  await press(page, "b", "Enter");
  await page.keyboard.insertText("typed;");
  await press(page, "Escape", "z", "Shift+Z");
  await saved(percent("one;\n\nthree;", "typed;"), text, percent("two;"));

  // What keeps typing immediate: only the cells in sight have an editor.
  await cell(page, 301).whole.scrollIntoViewIfNeeded();
  await cell(page, 301).editor.click();
  await page.keyboard.type(" v7.toF");
  await expect(page.getByRole("option", { name: "toFixed" })).toBeVisible();
  expect(await page.locator(".cm-editor").count()).toBeLessThan(40);
});

test("a reload leaves no gap and no repeat; an interrupt keeps the variables, and a restart drops them", async ({
  launch,
  workspace,
}) => {
  const counting =
    "let n = 0;\nfor (;;) { console.log(n++); await new Promise((resolve) => setTimeout(resolve, 20)); }";
  write(workspace, "live.ts", percent(counting, "console.log('spinning'); while (true) {}", "typeof n"));
  const { page } = await launch();
  await openFile(page, "live.ts");
  await button(page, "Run all").click();
  const lines = async () => (await cell(page, 1).output.innerText()).split("\n").map(Number);
  await expect(cell(page, 1).output).toContainText("5");
  await page.reload();
  const before = (await lines()).length;
  await expect.poll(async () => (await lines()).length).toBeGreaterThan(before + 5);
  const seen = await lines();
  expect(seen).toEqual([...seen.keys()]);

  await expect(cell(page, 2).progress).toHaveText("queued");
  await press(page, "i", "i");
  await expect(cell(page, 1).output).toContainText("Interrupted");
  await expect(cell(page, 2).progress).toBeHidden();
  await press(page, "j", "Shift+Enter", "Control+Enter");
  await expect(cell(page, 2).output).toHaveText("spinning");
  await button(page, "Interrupt").click();
  await expect(cell(page, 2).output).toContainText("Interrupted");
  await expect(cell(page, 3).output).toBeHidden();
  await cell(page, 3).editor.press("Control+Enter");
  await expect(cell(page, 3).output).toHaveText("'number'");

  await press(page, "Escape", "0", "0");
  await button(page.getByRole("dialog"), "Restart").click();
  await press(page, "Control+Enter");
  await expect(cell(page, 3).output).toHaveText("'undefined'");
});

test("the tour builds a campaign, steps it in its cell, compares two runs and plots them", async ({
  launch,
}) => {
  const { page } = await launch();
  await button(page, "Load campaign").click();
  await button(page, "Tour").click();
  await expect(cell(page, 1).whole).toBeFocused();
  await press(page, ...Array(12).fill("Shift+Enter"));
  await cell(page, 12).output.scrollIntoViewIfNeeded();
  const { inspector } = cell(page, 12);
  await expect(inspector.getByRole("status").first()).toHaveText("paused");
  await button(inspector as never, "Step").click();
  await expect(inspector.getByRole("button", { name: /^propose, .*1 run/ })).toBeVisible();
  await expect(inspector.getByText("0 of 0 tasks done")).toBeVisible();
  await button(inspector as never, "Step").click();
  await expect(inspector.getByText("4 of 4 tasks done")).toBeVisible();

  await button(page, "Run all").click();
  await expect(cell(page, 18).output).toContainText("The finer search found");
  await cell(page, 15).output.scrollIntoViewIfNeeded();
  await expect(verdict(cell(page, 15).inspector as never)).toContainText("Different");
  await expect(cell(page, 17).output.locator("svg.flowscope-chart")).toContainText("11 points");
  // The two keyed runs, and the one that records the cells' own tasks.
  await expect(listedRuns(page)).toHaveCount(3);
});
