import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { flowscope, test } from "./app.ts";
import { button, column, tab } from "./panes.ts";
import { record, visit } from "./recorded.ts";

const NAME = "relax_the_structure_with_density_functional_theory_and_dispersion";
const CAMPAIGN = `
import { accept, campaign, inline, task } from "flowscope";
import { z } from "zod";
export const relax = task({ name: "${NAME}", backend: "here" }, async (converges: boolean) => {
  console.log("\\u001b[32m10%\\r100%\\u001b[0m");
  if (!converges) throw new Error("no convergence", { cause: new RangeError("200 iterations") });
  return true;
});
const cell = { holds: true, measured: "1" };
export default campaign({
  name: "reading",
  settings: z.object({ mended: z.boolean().default(false) }),
  backends: { here: inline(), spare: inline() },
  async run({ settings }) {
    await accept("start", () => relax(true), { checks: { fine: () => true } });
    await relax(settings.mended);
    return { criteria: [{ number: 1, name: "Same", flowgentic: cell, direct: cell, verdict: "both", runs: ["a", "b"] }] };
  },
});
`;

test("what a run shows can be read whole and copied, and leads only to what is there", async ({
  launch,
  workspace,
  context,
}) => {
  fs.writeFileSync(path.join(workspace, "reading.ts"), CAMPAIGN);
  const [[id = ""], { page }] = await Promise.all([record(workspace, "reading.ts"), launch()]);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await visit(page, `run=${id}&node=elsewhere`);
  const { details, field, backend } = column(page, "reading");

  await test.step("an error and its output are copied as a terminal would show them", async () => {
    await button(details, "Copy the error").first().press("Enter");
    await expect
      .poll(copied)
      .toMatch(/^Error: no convergence\n.*reading.ts:6.*Caused by RangeError: 200 iterations/s);
    await button(field("stdout"), "Copy stdout").press("Enter");
    await expect.poll(copied).toBe("100%");
  });

  await test.step("a backend that ran nothing takes one line, and a name that is cut has a tooltip", async () => {
    await expect(page.getByText("Nothing ran on spare.")).toBeVisible();
    await expect(backend("spare")).toBeHidden();
    await tab(page, "Graph").click();
    const name = button(page, `${NAME}, failed, task.000002`).getByText(NAME);
    await name.hover();
    await expect(name).toHaveAttribute("title", NAME);
  });

  await test.step("decisions that a filter hides are one click away", async () => {
    await tab(details, "Decisions").click();
    await button(details, "Show all 1").click();
    await expect(details).toContainText("accept start");
  });

  await test.step("a fork is warned of a moment that never came", async () => {
    await button(page, "Fork").click();
    const dialog = page.getByRole("dialog");
    for (const at of ["3", "task.000009"]) {
      await dialog.getByLabel("Before step or uid").fill(at);
      await expect(dialog).toContainText(new RegExp(`This run has no (step )?${at}`));
    }
    await dialog.getByLabel("Before step or uid").fill("task.000002");
    await expect(dialog).not.toContainText("This run has no");
  });

  await test.step("an export offers no import, and no run that it lacks", async () => {
    const file = path.join(workspace, "fork.html");
    await flowscope(workspace, "fork", id, "--at", "task.000002", "--mended").exited;
    await flowscope(workspace, "export", "last", "--format", "html", "--output", file).exited;
    const exported = await context.newPage();
    await exported.goto(pathToFileURL(file).href);
    await expect(exported.getByText(`forked from ${id} at task.000002`)).toBeVisible();
    await expect(button(exported, "1 Same")).toBeDisabled();
    await expect(exported.getByText("Import", { exact: true })).toBeHidden();
  });
});
