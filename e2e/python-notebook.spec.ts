import { expect } from "@playwright/test";
import { findPython } from "../scripts/python.mjs";
import { expectAccessible, test } from "./app.ts";
import { cell, enter, press, read, write } from "./notebook-parts.ts";
import { button } from "./panes.ts";

const python = findPython();

test("a new Python notebook: completion, a figure, a frame, colours, input and a run", async ({
  launch,
  workspace,
}) => {
  test.skip(!python, "There is no Python environment for the tests.");
  const before = process.env.FLOWSCOPE_PYTHON;
  process.env.FLOWSCOPE_PYTHON = python;
  const { page } = await launch().finally(() => {
    if (before === undefined) delete process.env.FLOWSCOPE_PYTHON;
    else process.env.FLOWSCOPE_PYTHON = before;
  });
  write(
    workspace,
    "sum.ts",
    'import { campaign } from "flowscope";\nexport default campaign({ name: "sum", run: () => 1 + 2 });',
  );
  await button(page, "New notebook").click();
  await page.getByRole("combobox", { name: "Language" }).selectOption("Python");
  await page.getByRole("textbox", { name: "Name" }).fill("first");
  await button(page, "Create").click();
  await expect(cell(page, 1).editor).toBeFocused();

  await enter(
    page,
    "%config Completer.use_jedi = False\nimport pandas as pd\nframe = pd.DataFrame({'a': [1, 4], 'b': ['<i>', None]})\nframe",
  );
  await expect(cell(page, 1).output.locator("td")).toHaveText(["1", "<i>", "4", "NaN"]);
  await page.keyboard.type("frame.plo");
  await page.getByRole("option", { name: "plot", exact: true }).click();
  await enter(page, "(figsize=(4, 1.5));");
  await expect(cell(page, 2).output.getByRole("img")).toHaveAttribute("src", /^data:image\/png/);

  await enter(page, "print('\\x1b[32m10%\\r99%\\x1b[0m \\x1b[31mred')\n1 / int(input('Divisor? '))");
  await expect(page.getByLabel("Divisor?")).toBeFocused();
  // Elsewhere these keys restart the kernel.
  await page.keyboard.type("00\n");
  const failed = cell(page, 3).output;
  await expect(failed).toContainText("99% red\nDivisor? 00");
  await expect(failed.locator(".ansi-ink", { hasText: /^red/ })).toBeVisible();
  await expect(failed.locator(".output-error")).toContainText(
    /^ZeroDivisionError: division by zero.*In\[3\], line 2/s,
  );
  await expectAccessible(page);

  // A paged table that gets fewer rows leaves the page that it no longer has.
  await cell(page, 4).editor.click();
  await enter(
    page,
    `def rows(n):
    table = {"columns": ["n"], "rows": [[k] for k in range(n)], "total": n}
    return {"application/vnd.flowscope.table+json": table}
shown = display(rows(30), raw=True, display_id=True)`,
  );
  await button(cell(page, 4).output, "Last page").click();
  await expect(cell(page, 4).output.locator("td").last()).toHaveText("29");
  await cell(page, 5).editor.click();
  await enter(page, "shown.update(rows(2), raw=True)");
  await expect(cell(page, 4).output.locator("td")).toHaveText(["0", "1"]);

  await page.keyboard.insertText(
    "from flowscope import start_run\nrun = start_run('sum.ts')\nrun.result()\nrun",
  );
  await press(page, "Control+Enter");
  await expect(cell(page, 6).inspector.getByRole("heading", { name: "sum" })).toBeVisible();
  await expect.poll(() => read(workspace, "first.ipynb")).toContain("done, 0 of 0 tasks done");
});
