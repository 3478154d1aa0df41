import fs from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, start, tab } from "./panes.ts";
import { openGate } from "./recorded.ts";

test("what was said to the model, and at what cost", async ({ launch, workspace }) => {
  const prices = path.join(workspace, "prices.json");
  fs.writeFileSync(prices, JSON.stringify({ "planner-model": { input: 2, output: 10 } }));
  const gate = path.join(workspace, "gate");
  const { page } = await launch();
  const run = await start(page, "chats.ts", "chats", { gate });
  await tab(page, "Model calls").click();
  const rows = (per: string) => page.getByRole("list", { name: `Usage per ${per}` }).getByRole("listitem");
  const said = run.details.getByRole("list", { name: "Conversation" }).getByRole("listitem");

  await page.getByRole("button", { name: /^chat writer.*under way/ }).click();
  await expect(said).toHaveText([/user\s*Sum it up\./, /assistant writing…\s*The minimum\s*$/]);
  openGate(gate);
  await expect(said.last()).toHaveText(/^assistant\s*The minimum is near 2\.$/);
  await expect(run.field("Tokens")).toContainText("1 call · 50 tokens in · 7 out");

  await expect(page.getByRole("group", { name: "Whole run" })).toHaveText(
    "Whole run 7 calls · 4,050 tokens in · 807 out · $0.016 · 2 calls not measured · 1 call with no price",
  );
  await expect(rows("call").filter({ hasText: "silent" })).toHaveText([/not measured/, /not measured/]);
  await rows("call").nth(1).getByRole("button").click();
  await expect(said).toHaveText([/<img src=x onerror=alert\(1\)>/, /Rejected:/, /Try x = 2/]);
  await expectAccessible(page);

  await button(page, "per decision").click();
  await expect(rows("decision")).toHaveText(
    [0, 1].map((n) => `accept plan cycle ${n}, planner 2 2,000 400 $0.008`),
  );
  await button(page, "per node").click();
  await expect(rows("node")).toHaveText(["planner 4 4,000 800 $0.016", "analyst 2 not measured –"]);
  await button(page, "per cycle").click();
  await expect(rows("cycle").first()).toHaveText("cycle 0 3 2,000 400 $0.008 leaves out 1 call not measured");

  fs.writeFileSync(prices, '{ "planner-model": { "input": "2" } }');
  await button(page, "per call").click();
  await expect(page.getByRole("alert")).toContainText("prices.json");
  await expect(rows("call")).toHaveCount(7);

  // The selection is the same in the tree, where the keys go up to the attempt that holds the call.
  await tab(page, "Spans").click();
  const spans = page.getByRole("list", { name: "Spans" });
  await spans.locator("[aria-current=true]").press("ArrowUp");
  await expect(run.details.getByRole("heading")).toHaveText("accept.attempt plan");
  await expect(run.field("Attributes")).toContainText("flowgentic.accept.attempt 2");
  await expect(run.field("Events")).toContainText(/gen_ai\.evaluation\.result.*far.*pass/);
  await expectAccessible(page);
  await expect(spans.getByRole("listitem")).toHaveCount(16);
  await page.keyboard.press("ArrowLeft");
  await expect(spans.getByRole("listitem")).toHaveCount(15);
});
