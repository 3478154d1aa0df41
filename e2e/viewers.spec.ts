import { pathToFileURL } from "node:url";
import { expect, type Page } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, listedRuns, tab } from "./panes.ts";
import { record } from "./recorded.ts";

const shownIn = (page: Page) => page.getByRole("region", { name: "File of formats" });
const open = (page: Page, output: string) =>
  page
    .getByRole("navigation", { name: "Outputs" })
    .getByRole("button", { name: `${output} 3` })
    .click();

/** How many of the picture's pixels are copper's orange, and the sum of their places. */
const copper = (page: Page) =>
  shownIn(page)
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => {
      const copy = new OffscreenCanvas(200, 200).getContext("2d")!;
      copy.drawImage(canvas, 0, 0, 200, 200);
      const { data } = copy.getImageData(0, 0, 200, 200);
      const found = { count: 0, places: 0 };
      for (let at = 0; at < data.length; at += 4) {
        const [red, green, blue] = data.subarray(at, at + 3);
        if (red > green + 30 && green > blue + 30)
          Object.assign(found, { count: found.count + 1, places: found.places + at });
      }
      return found;
    });

test("files are drawn by their format, with choices that hold across tasks, also in an export", async ({
  workspace,
  launch,
  context,
}, info) => {
  await record(workspace, "formats.ts");
  const { page } = await launch();
  const shown = shownIn(page);
  await listedRuns(page).first().click();
  await tab(page, "Files").click();

  await test.step("a trajectory", async () => {
    await open(page, "path");
    await expect(shown).toContainText(
      /CuO2 atoms.*a 4.000 Åb 5.000 Åc 6.083 Å.*middle of a frame.*2 of 2energy -1.5/,
    );
    await shown.getByRole("slider", { name: "Frame" }).press("ArrowLeft");
    await expect(shown).toContainText(/1 of 2energy -1$/);
    await expect.poll(async () => (await copper(page)).count).toBeGreaterThan(50);
    const unturned = await copper(page);
    for (const key of ["ArrowRight", "+"]) await shown.getByRole("img", { name: /^CuO in 3D/ }).press(key);
    const turned = await copper(page);
    expect(turned.count).toBeGreaterThan(unturned.count);
    await expectAccessible(page);
    await button(shown, "The next").click();
    await expect(shown).toContainText('Line 9 should have the number of atoms, but has "oops".');
    await button(shown, "The next").click();
    await expect(shown).toContainText(/1 of 2energy -3$/);
    await expect.poll(() => copper(page)).toEqual(turned);
  });

  await test.step("a table and its plot", async () => {
    await open(page, "curve");
    await shown.getByRole("slider", { name: "Which of them" }).fill("1");
    await button(shown, "force").click();
    await expect(shown.getByRole("cell")).toHaveText(["1", "-2,5", "9", "0", "-1,5", "10"]);
    await button(shown, "Plot").click();
    await shown.getByLabel("Add a column").selectOption("force");
    await expectAccessible(page);
    await button(shown, "The next").click();
    await expect(shown).toContainText("Line 4 has 4 fields, but line 1 has 3.");
    await button(shown, "The next").click();
    await expect(
      shown.getByRole("img", { name: "energy, force against step" }).locator("circle"),
    ).toHaveCount(4);
  });

  const others = async (page: Page) => {
    await open(page, "stress");
    await expect(shownIn(page).getByRole("cell")).toHaveText(["1", "3", "2", "4"]);
    await open(page, "report");
    await expect(shownIn(page)).toContainText('gapNaNnote"<b>bold</b>"');
    await open(page, "sketch");
    await expect(shownIn(page).getByRole("img", { name: "sketch.svg" })).toHaveJSProperty("naturalWidth", 40);
  };
  await test.step("an array, JSON and an image", () => others(page));

  await test.step("in an export", async () => {
    const file = info.outputPath("run.html");
    await flowscope(workspace, "export", "last", "--format", "html", "--output", file).exited;
    const exported = await context.newPage();
    const errors: string[] = [];
    exported.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await exported.goto(pathToFileURL(file).href);
    await tab(exported, "Files").click();
    await others(exported);
    await open(exported, "path");
    await expect.poll(async () => (await copper(exported)).count).toBeGreaterThan(50);
    expect(errors).toEqual([]);
  });
});
