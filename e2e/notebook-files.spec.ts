import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { cell, openFile, percent, press, read, write } from "./notebook-parts.ts";
import { button, start } from "./panes.ts";

test("a stranger's notebook shows its outputs, runs no script, and cannot restyle or cover the app", async ({
  launch,
  workspace,
}) => {
  const script = "top.document.title='ran'";
  const markup = `<b>bold</b><script>${script}</script><img src="x" onerror="${script}"><a href="javascript:${script}">link</a>
    <iframe srcdoc="<script>${script}</script>"></iframe><form><input></form><style>*, :host { color: red !important }</style>
    <div style="position: fixed; inset: 0; z-index: 99"></div>`;
  const svg = (more: string) =>
    `<svg xmlns="http://www.w3.org/2000/svg" ${more} width="9" height="9" onload="${script}"><script>${script}</script></svg>`;
  const outputs = [
    { "text/html": markup },
    { "text/markdown": `[md](javascript:${script}) $\\href{javascript:1}{x}$ ${markup}` },
    { "image/svg+xml": svg(""), "text/plain": "a figure" },
    { "image/svg+xml": svg('class="flowscope-chart"') },
    { "application/javascript": script },
    { "application/vnd.flowscope.runs+json": { ids: ["elsewhere"] }, "text/plain": "Run elsewhere: done" },
  ].map((data) => ({ output_type: "display_data", data, metadata: {} }));
  const cells = [
    { cell_type: "markdown", source: `![beside](my%20figure.svg)\n\n${markup}` },
    { cell_type: "code", source: "process.exit()", outputs },
  ];
  const text = JSON.stringify({ nbformat: 4, cells, metadata: {} });
  write(workspace, "stranger.ipynb", text);
  write(workspace, "julia.ipynb", text.replace(/\{\}\}$/, '{"language_info": {"name": "julia"}}}'));
  write(workspace, "torn.ipynb", '{\n"cells": [');
  write(workspace, "my figure.svg", svg(""));
  const { page } = await launch();
  // The content security policy would stop the scripts too. This shows that they never get that far.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Page.enable");
  await devtools.send("Page.setBypassCSP", { enabled: true });
  await page.reload();

  await openFile(page, "stranger.ipynb");
  await expect(page.getByRole("img", { name: "beside" })).toHaveJSProperty("naturalWidth", 9);
  await expect(page.getByText("bold", { exact: true })).toHaveCount(3);
  await expect(page.getByRole("img", { name: "a figure" })).toBeVisible();
  await expect(cell(page, 2).output).toContainText("This workspace does not have this run");
  const cellList = page.locator(".notebook-cells");
  await expect(cellList.locator("script, iframe, form, input, [onerror], [onload], [href]")).toHaveCount(0);
  await expect(button(page, "Run all")).not.toHaveCSS("color", "rgb(255, 0, 0)");
  await expect(page.getByText("No kernel yet")).toBeVisible();
  await expect(page).toHaveTitle(/Flowscope/);

  await openFile(page, "julia.ipynb");
  await expect(page.getByText("written in julia")).toBeVisible();
  await expect(cell(page, 2).whole).toContainText("process.exit()");
  await expect(button(page, "Run all")).toBeHidden();
  await openFile(page, "torn.ipynb");
  await expect(page.getByRole("alert")).toContainText("torn.ipynb:2:11");
  expect([read(workspace, "stranger.ipynb"), read(workspace, "torn.ipynb")]).toEqual([text, '{\n"cells": [']);
});

test("a second host follows the first, and a file that changed on disk is not overwritten", async ({
  launch,
  workspace,
}) => {
  write(workspace, "shared.ts", percent("1"));
  const { page } = await launch();
  await openFile(page, "shared.ts");
  const second = (await launch()).page;
  await openFile(second, "shared.ts");
  await cell(page, 1).editor.fill("2");
  await expect(cell(second, 1).editor).toHaveText("2");

  const theirs = `<<<<<<< HEAD\n${percent("3")}=======\n>>>>>>> theirs\n`;
  write(workspace, "shared.ts", theirs);
  await cell(page, 1).editor.fill("4");
  await expect(page.getByRole("alert")).toContainText("shared.ts:1: a merge conflict");
  await expect(page.getByText("Not saved")).toBeVisible();
  expect(read(workspace, "shared.ts")).toBe(theirs);
  await button(page, "Overwrite the file").click();
  await expect.poll(() => read(workspace, "shared.ts")).toBe(percent("4"));
});

test("a run's error opens its line in the editor, and the next run uses what was saved", async ({
  launch,
  workspace,
}) => {
  const lines = [
    'import { campaign } from "flowscope";',
    "function run() {",
    '  throw new Error("not yet");',
    "}",
  ];
  write(workspace, "mend.ts", [...lines, 'export default campaign({ name: "mend", run });'].join("\r\n"));
  const { page } = await launch();
  const run = await start(page, "mend.ts", "mend");
  await button(run.details, "mend.ts:3").first().click();
  await expect(page.getByRole("textbox", { name: "Source of mend.ts" })).toBeFocused();
  await page.keyboard.insertText("  return 7 * 6;");
  await expect(page.getByText("Not saved")).toBeVisible();
  await expectAccessible(page);
  await press(page, "Control+s");
  await expect.poll(() => read(workspace, "mend.ts")).toContain("{\r\n  return 7 * 6;\r\n}");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await button(page, "Run").click();
  await expect(run.status).toHaveText("done");
  await expect(run.details).toContainText("42");
});
