import fs from "node:fs";
import path from "node:path";
import { median } from "../measure.mjs";
import { percentile, withWindow } from "./session.mjs";

const TYPED = "const total = v3.map((row) => row.y).reduce((a, b) => a + b, 0) + Math.max(1, 2); // ".repeat(
  2,
);

/** Every third cell is text with maths, and the others have a table for their output. */
function notebook(cells) {
  const cell = (n) =>
    n % 3 === 2
      ? `// %% [markdown]\n// ## Part ${n}\n// Some text, and $x^{${n}}$.\n`
      : `// %%\nconst v${n} = [1, 2, 3].map((x) => ({ x, y: x * ${n} }));\nv${n};\n`;
  return Array.from({ length: cells }, (_, n) => cell(n)).join("\n");
}

/** From each key's press to the end of the frame that shows it, with completion and diagnostics at work. */
async function typing({ open }, workspace, cells) {
  const file = `cells-${cells}.ts`;
  fs.writeFileSync(path.join(workspace, file), notebook(cells));
  const page = await open(`page=notebook&file=${file}`);
  await page.getByRole("button", { name: "Run all" }).click();
  await page
    .locator(".data-table")
    .nth((2 * cells) / 3 - 1)
    .waitFor();
  const middle = page.locator(".cell").nth(cells / 2);
  await middle.scrollIntoViewIfNeeded();
  await middle.locator(".cm-content").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("\nv0.ma");
  await page.getByRole("option", { name: "map", exact: true }).waitFor();
  await page.keyboard.type("p;\n");
  await page.evaluate(() => {
    window.delays = [];
    const measure = async ({ timeStamp }) => window.delays.push((await window.shown(() => true)) - timeStamp);
    addEventListener("keydown", measure, true);
  });
  await page.keyboard.type(TYPED, { delay: 80 });
  const delays = await page.evaluate(() => window.delays);
  return { middle: median(delays), high: percentile(delays, 0.95) };
}

export async function typingRow(workspace) {
  const [small, large] = await withWindow(workspace, async (session) => [
    await typing(session, workspace, 6),
    await typing(session, workspace, 300),
  ]);
  const text = ({ middle, high }) =>
    `median ${Math.round(middle)} ms, ${Math.round(high)} ms at the 95th percentile`;
  return {
    work: "a key press to the screen, in a notebook of 300 cells",
    measured: `${text(large)} (with 6 cells: ${text(small)})`,
    target: "50 ms",
    met: large.high < 50,
  };
}
