import fs from "node:fs";
import path from "node:path";
import { expect, type Page } from "@playwright/test";
import { recorded } from "../engine/exchange/imports/fixtures/recorded.ts";
import { lines, pairs, request, span } from "../engine/exchange/imports/fixtures/traces.ts";
import { expectAccessible, test } from "./app.ts";
import { column, listedRuns, start, tab } from "./panes.ts";

async function drop(page: Page, name: string, text: string) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const carried = new DataTransfer();
      carried.items.add(new File([file.text], file.name));
      return carried;
    },
    { name, text },
  );
  await page.dispatchEvent("main", "dragover", { dataTransfer });
  await expect(page.getByText("Drop to import")).toBeVisible();
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

test("a project's graphs are listed, and one runs from a form built on its input", async ({
  launch,
  workspace,
}) => {
  const graphs = { echo: "./graphs.js:echo", other: "./graphs.js:other" };
  fs.writeFileSync(path.join(workspace, "langgraph.json"), JSON.stringify({ graphs }));
  fs.writeFileSync(
    path.join(workspace, "graphs.ts"),
    `import { MessagesZodState, StateGraph } from "@langchain/langgraph";
     import { z } from "zod/v3";
     export const echo = new StateGraph(MessagesZodState.extend({ times: z.number().int(), said: z.string().optional() }))
       .addNode("repeat", ({ messages, times }) => ({ said: messages[0].text.repeat(times) }))
       .addEdge("__start__", "repeat");`,
  );
  const { page } = await launch();
  await expect(page.getByRole("option", { name: "other (langgraph.json)" })).toBeAttached();
  const { status, progress, details } = await start(page, "langgraph.json#echo", "echo", {
    messages: "ha",
    times: "3",
  });
  await expect(status).toHaveText("done");
  await expect(progress.getByRole("button", { name: /^repeat, done/ })).toBeVisible();
  await tab(details, "Result").click();
  await expect(details).toContainText("hahaha");
});

test("a dropped trace opens as a run, and another kind of file is refused by name", async ({ launch }) => {
  const { page } = await launch();
  const attributes = pairs({ task_id: "task.000007", executable: "<b>relax</b>", backend: "compute" });
  // Larger than one message to the host may be.
  const trace =
    lines(request(span(1, null, "session"), span(2, 1, "task", { attributes }))) + " ".repeat(5 << 20);
  await drop(page, "spans.jsonl", `${trace}\n{"resourceSp`);
  const report = page.getByRole("region", { name: "Import" });
  await expect(report).toContainText("spans.jsonl is cut off");
  const { status, backend } = column(page, "session");
  await expect(status).toHaveText("done");
  await expect(backend("compute (unverified)")).toBeVisible();
  await expect(page.getByRole("button", { name: /^task\.000007/ })).toContainText("<b>relax</b>");

  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "table.csv", mimeType: "text/csv", buffer: Buffer.from("a,b\n") });
  await expect(report.getByRole("alert")).toContainText("table.csv, line 1");
  await expect(listedRuns(page)).toHaveCount(1);
  await expectAccessible(page);

  await test.step("a trace with no task opens on its spans, and a summary on its result", async () => {
    await drop(page, "agent.jsonl", recorded("openinference-both.jsonl"));
    const { details } = column(page, "openinference-both");
    await expect(page.getByRole("tab", { name: "Spans" })).toHaveAttribute("aria-selected", "true");
    await expect(details).toContainText(/2 calls.*320/);
    await page.getByText("ChatCompletion").last().click();
    await expect(details.getByRole("list", { name: "Conversation" })).toContainText("Copper has -3.54 eV.");
    const summary = {
      stop_reason: "converged",
      cycles: 1,
      simulations: 2,
      best_x: 3,
      best_value: 4,
      uncertainty: 5,
    };
    await drop(page, "campaign_summary.json", JSON.stringify(summary));
    await expect(page.getByRole("region", { name: /^Result/ })).toContainText("converged");
  });
});
