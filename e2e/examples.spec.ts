import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, choose, column, start, tab, verdict } from "./panes.ts";

test("each example can be seen at work", async ({ launch }) => {
  const { page } = await launch();

  await test.step("academy-counter", async () => {
    const { status, details, field } = await start(page, "academy-counter/campaign.ts", "academy-counter");
    await expect(status).toHaveText("done");
    await tab(details, "Agents").click();
    await expect(field("State")).toContainText("count 3");
    await expect(field("Actions").getByRole("listitem")).toHaveText([
      /count: 0/,
      /count 0 → /,
      / → 3/,
      /changed nothing/,
    ]);
  });

  await test.step("active-learning", async () => {
    const { status, progress, backend, field } = await start(
      page,
      "active-learning/campaign.ts",
      "active-learning",
      { budget: "12" },
    );
    await expect(status).toHaveText("done");
    await expect(progress.getByRole("img", { name: /^lowest_energy by step/ })).toBeVisible();
    await page.getByRole("button", { name: /^failed [1-9]/ }).click();
    await backend("compute")
      .getByRole("button", { name: /failed/ })
      .first()
      .click();
    for (const attempt of [1, 2]) await expect(field(`Attempt ${attempt}`)).toContainText("failed");
    await expect(page.getByText("raise NotConverged").first()).toBeVisible();
    await expectAccessible(page);
  });

  for (const [name, task] of [
    ["tool-selection", "run_simulation"],
    ["handoff", "transfer_to_researcher"],
  ]) {
    await test.step(name, async () => {
      const { status, progress } = await start(page, `${name}/campaign.ts`, name);
      await expect(status).toHaveText("done");
      await expect(progress.getByRole("button", { name: /tools, done/ })).toBeVisible();
      const tasks = page.getByRole("region", { name: `Tasks of ${name}` }).getByRole("listitem");
      await expect(tasks.first()).toHaveText(new RegExp(`${task}.*done`));
    });
  }
});

test("a row of the substitution report opens its two runs side by side", async ({ launch }) => {
  const { page } = await launch();
  await choose(page, "substitution/campaign.ts", { only: "[2]" });
  await button(page, "Run").click();
  const rows = page.getByRole("table", { name: "Criteria" }).getByRole("row");
  await expect(rows).toHaveText([/Criterion/, /Identity.*holds.*holds.*both/], { timeout: 150_000 });
  await expectAccessible(page);
  await rows.nth(1).getByRole("button").click();
  await expect(verdict(page).getByRole("status")).toHaveText("The same");
  await expect(column(page, "direct").status).toHaveText("done");
  await page.goBack();
  await expect(rows).toHaveCount(2);
});
