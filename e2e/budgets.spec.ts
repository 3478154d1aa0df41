import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, column, listedRuns } from "./panes.ts";

test("a run at its limit is noticed, and goes on when that is raised, with or without its process", async ({
  launch,
  workspace,
}) => {
  fs.copyFileSync(
    new URL("../test/languages/programs/spend.ts", import.meta.url),
    path.join(workspace, "spend.ts"),
  );
  const { page } = await launch();
  await page.addInitScript(() => {
    class Heard extends EventTarget {
      static titles: string[] = [];
      static permission = "default";
      static requestPermission = async () => (Heard.permission = "granted");
      constructor(title: string) {
        super();
        Heard.titles.push(title);
      }
    }
    Object.assign(window, { Notification: Heard });
  });
  await page.reload();
  await expect(page.getByText("No runs yet")).toBeVisible();
  await button(page, "Notify me").click();
  await flowscope(workspace, "run", "spend.ts", "--limit", "tokens=150").exited;
  await expect(listedRuns(page)).toContainText("paused at a limit");
  await expect(page).toHaveTitle(/^\(1\) /);
  await expect.poll(() => page.evaluate("Notification.titles")).toEqual(["spend is paused at a limit"]);

  await listedRuns(page).getByRole("button").click();
  const notice = page.getByRole("region", { name: "Limit", exact: true });
  await expect(page.getByRole("meter", { name: "tasks" })).toHaveText("2 of 1 tasks, 1 over");
  await notice.getByLabel("Tasks").fill("ten");
  await button(notice, "Raise and go on").click();
  await expect(notice).toContainText("needs a whole number");
  await expectAccessible(page);
  await notice.getByLabel("Tasks").fill("10");
  await button(notice, "Raise and go on").click();

  await expect(notice).toContainText("limit of 150 tokens");
  await button(page, "Change limits…").click();
  await page.getByRole("dialog").getByLabel("Tokens").fill("");
  await button(page, "Set limits").click();
  await expect(listedRuns(page)).toContainText("paused, needs answer");
  await page.getByLabel("Answer").fill("1");
  await button(page, "Send answer").click();
  await expect(column(page, "spend").status).toHaveText("done");
  await expect(page.getByRole("meter")).toHaveText([/of 5 core-hours/, "6 of 10 tasks"]);
  await expect(page).not.toHaveTitle(/^\(/);
  await page.getByRole("slider").press("Home");
  await expect(page.getByText(/^shown before/)).toBeVisible();
  await expect(page.getByRole("meter", { name: "tasks" })).toHaveText("6 of 10 tasks");
});
