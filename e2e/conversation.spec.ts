import { once } from "node:events";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type Page } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, column, tab } from "./panes.ts";
import { openGate, record, visit } from "./recorded.ts";

function chatIn(page: Page, label: string) {
  const pane = page.getByRole("region", { name: `Conversation of ${label}`, exact: true });
  const box = pane.getByRole("textbox", { name: "Message", exact: true });
  const send = async (text: string) => {
    await box.fill(text);
    await expect(button(pane, "Send")).toBeEnabled();
    await box.press("Enter");
  };
  return { pane, box, send, said: pane.getByRole("listitem") };
}

test("a conversation is read, sent turns, asked a question, forked, stepped back and exported", async ({
  launch,
  workspace,
  context,
}) => {
  const [id] = await record(workspace, "assistant.ts", "--messages", "Melt them", "--recursion-limit", "30");
  const { page } = await launch();
  await visit(page, `run=${id}`);
  await tab(page, "Conversation").click();
  const { pane, box, send, said } = chatIn(page, "graph");
  await expect(said.last().getByRole("cell")).toHaveText(["tin", "300"]);
  await expect(said.last()).toContainText("<img src=x onerror=alert(1)> [map: a picture from the web is not");
  const calls = pane.getByRole("group", { name: "Call of look_up" });
  await expect(calls.locator("summary")).toHaveText([/tin.*→ 300/, /copper.*→ 600/]);
  await calls.last().getByRole("button").click();
  await expect(column(page, "graph").field("Arguments")).toContainText("copper");

  await box.fill("Describe");
  await box.press("Shift+Enter");
  await box.pressSequentially("tin");
  await box.press("Enter");
  await expect(said.last()).toHaveText(/writing…\s*Tin is soft\s*$/);
  await expect(said.nth(3)).toHaveText(/Describe\s+tin/);
  await expect(box).toHaveValue("");
  await expectAccessible(page);
  openGate(path.join(workspace, "gate"));
  await expect(said.last()).toHaveText(/^assistant\s*Tin is soft and grey\.\s*$/);

  await send("Ask me");
  await expect(page.getByRole("region", { name: "Question" })).toContainText("Which metal?");
  await pane.getByLabel("Answer").fill("lead");
  await expectAccessible(page);
  await button(pane, "Send answer").click();
  await expect(said.last()).toContainText("You chose lead.");

  await test.step("a resume and a fork show the turn that their settings would change", async () => {
    const dialog = page.getByRole("dialog");
    const sent = dialog.locator(".relaunch-settings").getByLabel("messages");
    await button(page, "Resume").click();
    await button(dialog, "Load the campaign to change them").click();
    await expect(sent).toHaveValue(/Ask me/);
    await expect(dialog.getByLabel("recursion limit")).toHaveValue("30");
    await button(dialog, "Close").click();
    await button(page, "Fork").click();
    await dialog.getByLabel("Before step or uid").fill("3");
    await expect(sent).toHaveValue(/Describe/);
    await expect(dialog).toContainText("Settings of turn 2");
    await button(dialog, "Close").click();
  });

  await test.step("a message past the host's limit is refused, and the connection stays", async () => {
    await box.evaluate((element: HTMLTextAreaElement) => {
      // Laying out so much text would take seconds.
      element.style.display = "none";
      element.setRangeText("字".repeat(1_400_000));
      element.dispatchEvent(new Event("input", { bubbles: true }));
    });
    await button(pane, "Send").click();
    await expect(page.getByRole("alert")).toContainText("at most 4 MiB");
  });

  await button(said.nth(3), "Edit").click();
  await pane.getByLabel("Edited message").fill('[{"not": "JSON"}]');
  await button(pane, "Fork and send").click();
  const [parent, fork] = [chatIn(page, "parent"), chatIn(page, "fork")];
  await expect(fork.said.last()).toContainText('Message 6 was: [{"not": "JSON"}]');
  await fork.send("More");
  await expect(fork.said.last()).toContainText("Message 8 was: More");
  await expect(parent.said.last()).toContainText("You chose lead.");
  await expectAccessible(page);

  await visit(page, `run=${id}&view=conversation&at=1`);
  await expect(calls.locator("summary")).toHaveText([/no result yet/, /no result yet/]);
  await expect(said).toHaveCount(2);

  const file = path.join(workspace, "chat.html");
  await once(flowscope(workspace, "export", id, "--format", "html", "--output", file).child, "exit");
  const exported = await context.newPage();
  const troubles: string[] = [];
  exported.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  await exported.goto(pathToFileURL(file).href);
  await tab(exported, "Conversation").click();
  const copy = chatIn(exported, "graph");
  await expect(copy.said).toHaveCount(7);
  await expect(copy.pane.getByRole("button")).toHaveText([/melt task/, /melt task/]);
  await expect(copy.box).toHaveCount(0);
  expect(troubles).toEqual([]);
});
