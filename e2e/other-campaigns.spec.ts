import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { button, choose, column } from "./panes.ts";

test("a loop's back edge is lit, and an edge that was only possible is not", async ({ launch }) => {
  const { page } = await launch();
  await choose(page, "loop.ts");
  await button(page, "Run").click();
  const { progress, status } = column(page, "loop");
  await expect(status).toHaveText("done");
  await expect(progress.getByLabel("review to propose, taken 2×")).toBeAttached();
  await expect(progress.getByLabel("review to escalate, not taken")).toBeAttached();
  await expect(progress.getByRole("button", { name: "propose, done, 3 runs" })).toBeVisible();
  await expect(progress.getByRole("button", { name: "escalate, pending, 0 runs" })).toBeVisible();
});

test("thousands of tasks and a long result arrive a page at a time", async ({ launch }) => {
  const { page } = await launch();
  await choose(page, "crowd.ts");
  await button(page, "Run").click();
  const { header, details, field } = column(page, "crowd");
  await expect(header).toContainText("5,000 of 5,000 tasks done");
  await details.getByRole("button", { name: /^squares/ }).click();
  await details.getByRole("button", { name: "Show more (4,900 items left)" }).click();
  await expect(details.getByText("39601", { exact: true })).toBeVisible();

  const list = page.getByRole("region", { name: "Tasks of crowd" }).getByRole("list");
  await list.locator("..").hover();
  await list.evaluate(({ parentElement, offsetHeight }: HTMLElement) =>
    parentElement!.scrollTo(0, offsetHeight / 2),
  );
  await list.getByRole("button", { name: /^task\.002503/ }).click();
  await expect(field("Result")).toContainText(String(2502 ** 2));
  expect(await list.getByRole("listitem").count()).toBeLessThan(60);
});
