import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, column, start, tab } from "./panes.ts";
import { openGate, record, visit } from "./recorded.ts";

test("a log is followed and searched, an output is stepped through, and two runs' files are diffed", async ({
  workspace,
  launch,
}) => {
  const gate = path.join(workspace, "gate");
  const [other] = await record(workspace, "leaves-files.ts", "--cutoff", "520");
  const { page } = await launch();
  const run = await start(page, "leaves-files.ts", "leaves-files", { gate });
  const dialog = page.getByRole("dialog", { name: "File" });

  await test.step("a running task's log, on a scratch disk", async () => {
    await expect(run.header).toContainText("2 of 3 tasks done");
    await run
      .backend("compute")
      .getByRole("button", { name: /running/ })
      .click();
    await expect(run.field("Folder")).toContainText(/elsewhere\s*a link to no file of this folder/);
    await button(run.field("Folder"), "OUTCAR").click();
    await expect(dialog).toContainText("step 49999 at");
    await expect(dialog).toContainText(/scratch\/\w+\/task.000003.1\/OUTCAR/);
    openGate(gate);
    await expect(dialog).toContainText("ZBRENT");
    await dialog.getByRole("searchbox").fill("STEP 25000 ");
    await page.keyboard.press("Enter");
    await expect(dialog.locator("mark")).toHaveText("step 25000");
    await expect(dialog.locator("mark")).toBeInViewport();
    await expectAccessible(page);
    await button(dialog, "Start").click();
    await expect(dialog).toContainText("step 3 at 400 eV");
    await expect(async () => {
      await dialog.locator("pre").evaluate((pre) => pre.scrollBy(0, pre.scrollHeight));
      await expect(dialog).not.toContainText("step 3 at", { timeout: 200 });
    }).toPass();
    const numbers = (await dialog.locator("pre").innerText()).match(/(?<=step )\d+/g)!.map(Number);
    expect(numbers).toEqual(numbers.map((_, index) => numbers[0] + index));
  });

  await test.step("saving, and files that are shown only as text", async () => {
    await page.evaluate(() => {
      HTMLAnchorElement.prototype.click = function (this: HTMLAnchorElement) {
        document.body.dataset.saved = this.href;
      };
    });
    await button(dialog, "Save the file").click();
    await expect(page.locator("body")).toHaveAttribute("data-saved");
    const address = (await page.locator("body").getAttribute("data-saved"))!;
    const download = await page.request.get(address);
    expect(download.headers()["content-disposition"]).toBe("attachment");
    const onDisk = (await dialog.locator("code").getAttribute("title"))!;
    expect(await download.text()).toBe(fs.readFileSync(onDisk, "utf8"));
    expect((await page.request.get(address)).status()).toBe(404);
    await button(dialog, "Open its folder").click();
    await button(dialog, "report.html").click();
    await expect(dialog).toContainText("<script>document.title");
    await button(dialog, "Open its folder").click();
    await button(dialog, "broken.json").click();
    await expect(dialog).toContainText(/Shown as text\. .+\{"energy":/);
    await page.keyboard.press("Escape");
  });

  await test.step("one output across the tasks", async () => {
    await expect(run.status).toHaveText("done");
    await tab(page, "Files").click();
    const outputs = page.getByRole("navigation", { name: "Outputs" });
    const shown = page.getByRole("region", { name: "File of leaves-files" });
    await outputs
      .getByRole("region", { name: "relax, failed" })
      .getByRole("button", { name: /OUTCAR/ })
      .click();
    await expect(shown).toContainText("ZBRENT");
    await outputs.getByRole("button", { name: "summary 2" }).click();
    await expect(shown).toContainText(/relax\("Cu".*1 of 2.*Cu\s+relaxed at 400/s);
    await page.keyboard.press(".");
    await expect(shown).toContainText(/relax\("Ni".*2 of 2.*Ni\s+relaxed at 400/s);
    await expect(run.field("Arguments")).toContainText("Ni");
    await expectAccessible(page);
  });

  await test.step("beside another run", async () => {
    await visit(page, `${new URL(page.url()).hash}&run=${other}`);
    await expect(column(page, "cutoff=520").status).toHaveText("done");
    await expect(page.getByRole("main")).toContainText("These two tasks had different arguments");
    await expect(page.locator("ins")).toHaveText("520");
    await expectAccessible(page);
  });
});
