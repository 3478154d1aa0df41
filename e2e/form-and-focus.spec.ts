import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, choose, column, fillIn, listedRuns, tab } from "./panes.ts";

const SETTINGS = (count: number, metals: string[]) => `import { z } from "zod";
export const settings = z.object({
  count: z.number().default(${count}),
  metal: z.enum(${JSON.stringify(metals)}).default("Cu"),
  hold: z.boolean().default(false),
  optimizer: z.object({ learningRate: z.number().default(0.1), steps: z.number().default(5) }).prefault({}),
});`;

const CAMPAIGN = `import { campaign, inline, metric, task } from "flowscope";
import { settings } from "./anneal-settings.ts";
const spin = task({ name: "spin" }, () => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); });
const relax = task({ name: "relax" }, (prompt: string) => prompt.length);
export default campaign({ name: "anneal", settings, backends: { here: inline() }, async run({ settings }) {
  for (const best of [Number.MAX_VALUE, 3, 2]) metric("best_formation_energy_per_atom", best);
  metric("only_huge", -Number.MAX_VALUE);
  await relax("Relax the lattice. ".repeat(20) + settings.count);
  if (settings.hold) await spin();
  return JSON.stringify(settings);
} });`;

test("the form follows its files, and runs are cancelled and deleted with the keyboard", async ({
  launch,
  workspace,
}) => {
  const write = (name: string, text: string) => fs.writeFileSync(path.join(workspace, name), text);
  write("anneal-settings.ts", SETTINGS(8, ["Cu", "Al"]));
  write("anneal.ts", CAMPAIGN);
  const { page } = await launch();
  const count = page.getByLabel("count", { exact: true });
  await choose(page, "anneal.ts", { metal: "Al", "optimizer › steps": "7" });
  await expect(count).toHaveValue("8");
  write("anneal-settings.ts", SETTINGS(99, ["Cu", "Ni"]));
  await expect(count).toHaveValue("99");
  await expect(page.getByText("Al is no longer a choice.")).toBeVisible();
  await count.fill("8");
  await count.press("Enter");
  const { status, details, progress, backend } = column(page, "anneal");
  await expect(status).toHaveText("done");
  await tab(details, "Result").click();
  await expect(details).toContainText(/count\W+8\W+metal\W+Cu.*learningRate\W+0\.1\W+steps\W+7/);
  await expect(
    progress.getByLabel(/^best_formation_energy_per_atom by step: 3 points/).locator("svg"),
  ).toBeVisible();

  await fillIn(page, { count: "9", hold: "true" });
  await count.press("Enter");
  await expect(backend("here").getByRole("button")).toHaveText([/relax/, /spin.*running/]);
  await button(page, "Cancel").press("Enter");
  await expect(status).toHaveText("cancelled");
  await expect(backend("here").getByRole("button")).toHaveText([/relax/, /spin.*cancelled/]);
  await expect(button(page, "Resume")).toBeFocused();

  const [newer, older] = [0, 1].map((nth) => listedRuns(page).nth(nth).getByRole("button").first());
  await newer.focus();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("navigation", { name: "Runs" }).locator(":focus")).toHaveCount(0);
  for (const key of ["Shift+Tab", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(older).toHaveAttribute("aria-current", "true");
  const name = column(page, "count=8").progress.getByText("best_formation_energy_per_atom");
  await expect(name).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText(
    /…[^"]{16}9" against "…[^"]{16}8"/,
  );
  await expectAccessible(page);

  await flowscope(workspace, "delete", "last").exited;
  await expect(page.getByRole("alert")).toContainText("It may have been deleted.");
  await expect(status).toHaveText("done");
  await expectAccessible(page);
  await button(page, "Delete").press("Enter");
  await button(page, "Keep").press("Enter");
  await expect(button(page, "Delete")).toBeFocused();
  await page.keyboard.press("Enter");
  await button(page, "Delete run").press("Enter");
  await expect(page.getByRole("navigation", { name: "Runs" }).locator(":focus")).toHaveText(/Runs/);
});
