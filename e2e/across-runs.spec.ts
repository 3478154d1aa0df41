import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, type Page } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, choose, column, listedRuns, tab, verdict } from "./panes.ts";
import { record, saved, visit } from "./recorded.ts";

const cells = (page: Page, name: string) => page.locator(`td[data-column="${name}"]`);

test("how two runs differ: one setting, the first divergence, a tolerance and one scale", async ({
  launch,
  workspace,
}) => {
  const [[left, right], [other]] = await Promise.all([
    record(workspace, "descent.ts", "--each", "start=4,4.0001"),
    record(workspace, "uneven.ts"),
  ]);
  const { page } = await launch();
  await visit(page, `run=${left}&run=${right}&view=differences`);
  const rows = (area: string) =>
    page
      .getByRole("rowgroup", { name: area })
      .getByRole("row")
      .filter({ has: page.getByRole("cell") });
  await expect(rows("Settings").getByRole("cell")).toHaveText(["start", "4", "4.0001"]);
  await expect(rows("Result")).toHaveText([/^result\.x/]);
  await expect(rows("Metrics")).toHaveCount(6);
  await verdict(page)
    .getByRole("button", { name: /^First at task descend: arguments\[0\]/ })
    .click();
  await expect(column(page, "start=4.0001").field("Arguments")).toContainText("4.0001");
  await expectAccessible(page);

  await page.getByLabel("relative").fill("1e-3");
  await expect(verdict(page)).toContainText(/The same.*within the tolerance/);
  await expect(rows("Metrics")).toHaveCount(0);
  await expect(rows("Settings")).toHaveCount(1);
  await page.getByLabel("relative").fill("0,1");
  await expect(page.getByRole("alert")).toContainText("such as 0.001");
  await expect(verdict(page).getByRole("status")).toHaveText("Different");

  await visit(page, `run=${left}&run=${other}`);
  await expect(verdict(page).getByRole("status")).toHaveText("Nothing in common");
  await tab(page, "Timeline").click();
  const axis = async (id: string) => {
    await expect(page.locator("canvas[aria-busy=false]")).toHaveCount(2);
    const svg = await saved(button(page, `Save timeline ${id} as SVG`));
    return [...svg.matchAll(/<text x="(\d+)[^>]*>([\d.]+ m?s)</g)].map(([, x, label]) => [
      Math.round(Number(x) / 10),
      label,
    ]);
  };
  const whole = await axis(left);
  expect(whole.length).toBeGreaterThan(1);
  expect((await axis(other)).map(([, label]) => label)).toEqual(whole.map(([, label]) => label));
});

test("which run is best: a sweep from the form, sorted, filtered, plotted and labelled", async ({
  launch,
  workspace,
}) => {
  const { page } = await launch();
  await button(page, "Run table").click();
  await expect(page.getByRole("region", { name: "Run table" })).toContainText("No runs yet");
  await choose(page, "descent.ts", { steps: "5" });
  await button(page, "Sweep…").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("rate").fill("0.1, -1");
  await button(dialog, "Start 2 runs").click();
  await expect(dialog.getByRole("alert")).toContainText("rate");
  await expect(listedRuns(page)).toHaveCount(0);
  await dialog.getByLabel("rate").fill("0, 1.5, 0.1, 0.4,");
  await dialog.getByLabel("Runs at once").fill("1");
  await expectAccessible(page);
  await button(dialog, "Start 4 runs").click();
  await expect(cells(page, "status")).toHaveText(["done", "done", "done", "done"]);

  const table = page.getByRole("table", { name: "Runs" });
  await expect(table.getByRole("columnheader")).toHaveText([
    "run",
    "status",
    "rate",
    "loss",
    "started",
    "duration",
    "size",
    "tags and note",
  ]);
  await button(table, "loss").click();
  await expect(cells(page, "metric.loss")).toHaveText(["1.63840e-6", "1.71799e+0", "NaN", "–"]);
  await button(table, "loss").click();
  await expect(cells(page, "setting.rate")).toHaveText(["0.1", "0.4", "1.5", "0.0"]);

  await table
    .getByRole("button", { name: /^Label/ })
    .nth(1)
    .click();
  await dialog.getByLabel("Name").fill("=best <b>one</b>");
  const tags = dialog.getByLabel("Tags");
  await tags.fill(`${await tags.inputValue()}, paper, , paper`);
  await dialog.getByLabel("Note").fill("Figure 2");
  // Another window tags every run while this one's dialog is open.
  const runs = path.join(workspace, ".flowscope", "runs");
  for (const id of fs.readdirSync(runs)) {
    const file = path.join(runs, id, "labels.json");
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace('"tags": [', '"tags": ["other",'));
  }
  await button(dialog, "Save").click();
  await expect(table.getByRole("row").nth(2)).toContainText(/=best <b>one<\/b>.*other.*paper\s*Figure 2/);
  await expect(listedRuns(page).first()).toContainText("=best <b>one</b>");
  await expectAccessible(page);

  const curves = await saved(button(page, "Save loss by step as CSV"));
  expect(curves.trim().split("\r\n")).toHaveLength(1 + 3 * 5);
  expect(curves).toContain(`,"'=best <b>one</b>",4,`);
  expect(curves).toContain(',"",4,"NaN"');
  const svg = await saved(button(page, "Save loss against rate as SVG"));
  expect(svg).toMatch(/^<svg[^>]*xmlns=.*rate.*=best &lt;b&gt;one/s);
  expect(svg).not.toContain("var(--");

  // The limit held: each run began after the one before it had ended.
  const lines = (await saved(button(page, "Save as CSV"))).match(/\d{4}-[^"]+Z","\d{4}-[^"]+Z/g)!;
  const moments = lines.sort().flatMap((line) => line.split('","'));
  expect([moments.length, moments]).toEqual([8, moments.toSorted()]);

  await page.getByLabel("Filter the runs").fill("loss < 2");
  await expect(cells(page, "setting.rate")).toHaveText(["0.1", "0.4"]);
  await page.reload();
  for (const position of [0, 1]) await table.locator("tbody").getByRole("checkbox").nth(position).check();
  await button(page, "Compare").click();
  await expect(column(page, "=best <b>one</b>").status).toHaveText("done");
  expect(await saved(page.getByRole("button", { name: "Save loss as CSV" }).first())).toMatch(
    /^"step","loss"\r\n0,10\.24/,
  );
  expect(fs.readdirSync(runs)).toHaveLength(4);

  await button(page, "Run table").click();
  await page.getByLabel("Filter the runs").fill("rate>0.2 size>1kB");
  await expect(cells(page, "size")).toHaveText([/\d kB$/, /\d kB$/]);
  const pack = path.join(workspace, "runs.tgz");
  await text(flowscope(workspace, "pack", ...fs.readdirSync(runs), "--output", pack).child.stdout);
  await table.getByLabel("Pick all listed runs").check();
  await button(page, "Delete").click();
  await expect(dialog).toContainText(/=best <b>one<\/b>.*\(2 done\)/);
  await expectAccessible(page);
  await button(dialog, "Delete 2 runs").click();
  await page.getByLabel("Filter the runs").fill("");
  await expect(cells(page, "setting.rate")).toHaveCount(2);
  await expect.poll(() => fs.readdirSync(runs).length).toBe(2);
  await page.locator("input[type=file]").setInputFiles(pack);
  await expect(page.getByRole("region", { name: "Import" })).toContainText("runs.tgz is imported: 2 runs.");
  await expect(listedRuns(page)).toHaveCount(4);
});

test("which rate is better: a sweep over seeds opens grouped, and says what it left out", async ({
  launch,
  workspace,
}) => {
  await record(workspace, "descent.ts", "--each", "rate=0.1,0.2,1.5", "--each", "seed=1,2");
  const { page } = await launch();
  await expect(listedRuns(page).last()).toContainText("rate=0.1 · seed=1");
  await button(page, "Run table").click();
  const groups = page.getByRole("region", { name: "Groups" });
  await expect(groups).toContainText("rate=0.2 is lower than rate=0.1");
  await button(page, "Lower is better").click();
  await expect(groups).toContainText(
    "rate=0.2 is better than rate=0.1 by 1.11 (95% interval 0.93 to 1.28, paired by 2 seeds).",
  );
  await expect(groups).toContainText("Left out 2 runs (loss ended as NaN)");
  await expectAccessible(page);
  const curves = await saved(button(page, "Save mean loss by step as CSV"));
  expect(curves).toMatch(/"step","n","mean","low","high"\r\n"rate=0.1",0,2,10\.62[78]/);

  await button(page.getByRole("group", { name: "Group by" }), "rate").click();
  await expect(groups).toBeHidden();
  await page.getByLabel("Filter the runs").fill("duration > 60");
  await expect(page.getByRole("region", { name: "Run table" })).toContainText("needs a unit");
});

test("a sweep starts no more than its limit, and can be stopped", async ({ launch, workspace }) => {
  const { page } = await launch();
  const gates = [1, 2, 3, 4, 5].map((number) => path.join(workspace, `gate${number}`));
  await choose(page, "uneven.ts");
  await button(page, "Sweep…").click();
  await page.getByRole("dialog").getByLabel("gate").fill(gates.join());
  await button(page, "Start 5 runs").click();
  const progress = page.getByRole("group", { name: /^sweep-/ });
  await expect(cells(page, "status")).toHaveText(["running", "running"]);
  fs.writeFileSync(gates[0], "");
  await expect(progress).toContainText("1 of 5 runs ended · 2 running · 2 waiting");
  await button(progress, "Start no more").click();
  await expect(progress).toContainText("0 waiting");
  for (const gate of gates) fs.writeFileSync(gate, "");
  await expect(progress).toBeHidden();
  await expect(cells(page, "status")).toHaveText(["done", "done", "done"]);
});
