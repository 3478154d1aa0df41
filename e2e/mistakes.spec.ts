import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { packageRoot } from "../engine/system/installation.ts";
import { expectAccessible, test } from "./app.ts";
import { button, choose, DEMO, fillIn, listedRuns } from "./panes.ts";

test("only Flowscope's own examples are loaded without asking", async ({ launch, workspace }) => {
  const examples = await launch(path.join(packageRoot, "examples"));
  await expect(button(examples.page, "Run both")).toBeVisible();
  await examples.quit();

  const folder = path.join(workspace, "stranger");
  const mark = path.join(folder, "ran");
  fs.mkdirSync(folder);
  fs.writeFileSync(
    path.join(folder, "campaign.ts"),
    `import fs from "node:fs";
     import { campaign } from "flowscope";
     fs.writeFileSync(${JSON.stringify(mark)}, "");
     export default campaign({ name: "stranger", async run() {} });`,
  );
  const { page } = await launch(folder);
  await expect(button(page, "Load campaign")).toBeVisible();
  await expectAccessible(page);
  expect(fs.readdirSync(folder)).toEqual(["campaign.ts"]);
  await button(page, "Load campaign").click();
  await expect(button(page, "Run")).toBeVisible();
  await expect(button(page, "Run both")).toBeHidden();
  expect(fs.existsSync(mark)).toBe(true);
});

test("a bad file or setting gets one clear message, and makes no run", async ({ launch, workspace }) => {
  const broken = path.join(workspace, "broken.ts");
  fs.writeFileSync(broken, "const fine = 1;\nconst = 2;\n");
  const { page } = await launch();
  const alert = page.getByRole("alert");
  const name = async (file: string) => {
    await page.getByRole("combobox", { name: "Campaign", exact: true }).selectOption("Other file…");
    await page.getByLabel("File, from the workspace").fill(file);
    await button(page, "Load").click();
  };
  await name("../elsewhere.ts");
  await expect(alert).toContainText("is outside");
  await name("broken.ts");
  await expect(alert).toContainText("broken.ts:2");
  fs.writeFileSync(broken, "export const fine = 1;\n");
  await button(page, "Read the files again").click();
  await expect(alert).toContainText(/broken\.ts.*campaign/);

  await choose(page, DEMO, { budget: "lots" });
  await button(page, "Run both").click();
  await expect(alert).toContainText(/budget.*needs a number/);
  await fillIn(page, { budget: "24", "batch size": "-1" });
  await button(page, "Run both").click();
  await expect(alert).toContainText(/batch.?size/i);
  await expect(listedRuns(page)).toHaveCount(0);
});
