import fs from "node:fs";
import path from "node:path";
import { expect, type WebSocketRoute } from "@playwright/test";
import { test } from "./app.ts";
import { button, start, tab } from "./panes.ts";

test("a run of 100,000 tasks scrolls, zooms, searches and is cancelled while it streams", async ({
  launch,
}) => {
  test.slow();
  const { page } = await launch();
  const { header, status, field } = await start(page, "crowd.ts", "crowd");
  await tab(page, "Tasks").click();
  await page.getByRole("searchbox").fill("task.099999");
  const table = page.getByRole("region", { name: "Table of crowd" });
  await table.getByRole("button", { name: /^task.099999 .*done/ }).click({ timeout: 400_000 });
  await expect(field("Result")).toContainText(String(99_998 ** 2));

  await page.getByRole("searchbox").fill("");
  await expect(table).toContainText(/10\d,\d{3} rows/);
  await table.getByRole("list").evaluate(({ parentElement }) => parentElement!.scrollTo(0, 50_000 * 22));
  await table.getByRole("button", { name: /^task.050003/ }).click();
  await expect(field("Result")).toContainText(String(50_002 ** 2));
  expect(await table.getByRole("listitem").count()).toBeLessThan(80);

  await tab(page, "Timeline").click();
  const inView = page.getByRole("timer", { name: "Time in view" });
  await expect(page.getByRole("img", { name: /^Timeline\. \S/ })).toBeVisible();
  await expect(inView).toHaveText(/^0/);
  await page.keyboard.press("f");
  await page.keyboard.press("w");
  await expect(inView).not.toHaveText(/^0 /);

  await expect(status).toHaveText("running");
  await button(header, "Cancel").click();
  await expect(status).toHaveText("cancelled");
});

test("a lost connection is shown and leaves no gap, and a fault in one pane spares the others", async ({
  launch,
  workspace,
}) => {
  const { page, complaints } = await launch();
  const line = { socket: undefined as WebSocketRoute | undefined, down: false, garbled: false };
  await page.routeWebSocket(/rpc/, (socket) => {
    if (line.down) return void socket.close();
    line.socket = socket;
    socket.connectToServer().onMessage((message) => {
      socket.send(line.garbled ? String(message).replace('"edges":[]', '"edges":null') : message);
    });
  });
  await page.reload();
  const { header, status, progress, details } = await start(page, "relay.ts", "relay", { folder: workspace });
  await expect(header).toContainText("2 of 3 tasks done");

  line.down = true;
  await line.socket!.close();
  await expect(page.getByRole("alert")).toContainText("connection to Flowscope is lost");
  fs.writeFileSync(path.join(workspace, "gate"), "");
  await expect.poll(() => fs.readFileSync(path.join(workspace, "started"), "utf8")).toContain("4");
  await expect(status).toHaveText("running");
  line.down = false;
  await expect(page.getByRole("alert")).toBeHidden();
  const tasks = page.getByRole("region", { name: "Tasks of relay" }).getByRole("listitem");
  await expect(tasks).toHaveText([/done/, /done/, /done/, /done/]);

  line.garbled = true;
  await page.reload();
  await expect(progress.getByRole("alert")).toContainText("This pane could not be drawn");
  await expect(tasks).toHaveCount(4);
  await expect(details).toContainText("total 100");
  line.garbled = false;
  await button(progress, "Try again").click();
  await expect(button(progress, "leg, done, 4×")).toBeVisible();
  expect(complaints.splice(0).join()).toContain("TypeError");
});
