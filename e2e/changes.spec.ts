import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, column, listedRuns, start, tab } from "./panes.ts";

test("a resume stops at a change, runs it anew, discards one result, and asks before it shortens the run", async ({
  launch,
  workspace,
}) => {
  await flowscope(workspace, "run", "metals.ts").exited;
  const { page } = await launch();
  await listedRuns(page).getByRole("button").first().click();
  const { status, details, field, backend } = column(page, "metals");
  const dialog = page.getByRole("dialog");
  const notice = (name: string) => page.getByRole("region", { name });
  const resumeWith = async (setting: string, value: string) => {
    await button(page, "Resume").click();
    await dialog.getByLabel(setting).fill(value);
    await button(page, "Resume run").click();
  };

  await button(page, "Resume").click();
  await button(page, "Load the campaign to change them").click();
  await dialog.getByLabel("metals").fill("Al Cu Ni");
  await expectAccessible(page);
  await button(page, "Resume run").click();
  await expect(notice("Changes")).toContainText(/stopped at a change.*was "Cu", and is now "Al"/);
  await expect(field("Earlier result")).toContainText("Cu 67, Ni 78");
  await expectAccessible(page);
  await button(page, "Run what has changed anew").click();
  await expect(details).toContainText("Al 65, Cu 67, Ni 78");
  await expect(notice("Changes")).toBeHidden();

  await resumeWith("metals", "Cu");
  await expect(notice("Shorter run")).toContainText('With metals "Cu"');
  await expect(status).toHaveText("done");
  await expect(field("Earlier result")).toHaveCount(1);
  await expectAccessible(page);
  await button(page, "Replace the result").click();
  await expect(field("Earlier result").first()).toContainText("Al 65, Cu 67, Ni 78");
  await expect(status).toHaveText("done");

  fs.writeFileSync(path.join(workspace, "recalibrated"), "");
  await backend("here").getByRole("button", { name: /relax/ }).first().click();
  await button(page, "Run again…").click();
  await expect(dialog.getByLabel("Discard and run again")).toHaveValue("task.000001");
  await button(page, "Resume run").click();
  await expect(field("Result")).toContainText("670");
  await expect(status).toHaveText("done");

  await resumeWith("unit", "Å");
  await expect(notice("New settings")).toContainText('the run still has unit "pm"');
  await button(page, "Fork with the new settings…").click();
  await expect(dialog.getByLabel("unit")).toHaveValue("Å");
});

test("a question is answered after its process has gone, whether that left in a terminal or was killed with the app", async ({
  launch,
  workspace,
}) => {
  const first = await launch();
  await start(first.page, "asks.ts", "asks", { licence: workspace });
  await expect(first.page.getByRole("region", { name: "Question" })).toContainText("Anneal at 300 K?");
  await first.kill();

  const [{ page }] = await Promise.all([
    launch(),
    flowscope(workspace, "run", "asks.ts", "--licence", workspace).exited,
  ]);
  await expect(listedRuns(page)).toHaveText([/asks.*paused/, /asks/]);
  const { status, details } = column(page, "asks");
  for (const position of [0, 1]) {
    await listedRuns(page).nth(position).getByRole("button").first().click();
    await expect(page.getByRole("region", { name: "Question" })).toContainText("Anneal at 300 K?");
    if (position === 1) await expectAccessible(page);
    await page.getByLabel("Answer", { exact: true }).fill(`yes, go ${position}`);
    await button(page, "Send answer").click();
    await expect(status).toHaveText("done");
    await tab(details, "Result").click();
    await expect(details).toContainText(`go "yes, go ${position}"`);
  }
});
