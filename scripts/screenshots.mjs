// Runs the demo in the built app, and saves the README's picture. Given a folder, it saves that moment
// there instead, in both themes and at two sizes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";
import { CHROMIUM_FLAGS, ensureChromium } from "./chromium.mjs";
import { root } from "./steps.mjs";

const DEMO = "ai-hpc-coupling";

async function runDemo(page) {
  await page.getByRole("button", { name: "Load campaign" }).click();
  await page.getByLabel("agent mode").selectOption("corrects");
  await page.getByRole("button", { name: "Run both" }).click();
  await page.getByText("The same", { exact: true }).waitFor();
}

async function save(page, file, colorScheme, width, height) {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height });
  // Each list is taken to the second cycle, which has the retried simulation.
  for (const list of await page.locator(".work-list .windowed-list").all()) {
    await list.evaluate((element) => element.scrollTo(0, 4 * 22));
  }
  await page.locator(".details-row .windowed-list").evaluate((element) => element.scrollTo(0, 0));
  await page
    .getByText(/^attempt 1: /)
    .last()
    .waitFor();
  await page.getByRole("article", { name: "planner, cycle 0" }).waitFor();
  await page.screenshot({ path: file });
}

const [folder] = process.argv.slice(2);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-"));
const workspace = path.join(scratch, "examples");
fs.cpSync(path.join(root, "examples", DEMO), path.join(workspace, DEMO), { recursive: true });
const browser = await chromium.launch({ executablePath: ensureChromium(), args: CHROMIUM_FLAGS });
const cli = [path.join(root, "dist", "cli.js"), "open", "--no-open", "--workspace", workspace];
const host = spawn(process.execPath, cli, { stdio: ["ignore", "pipe", "inherit"] });
try {
  const [url] = await once(createInterface(host.stdout), "line");
  const page = await browser.newPage({ deviceScaleFactor: folder ? 1 : 1.5 });
  await page.goto(url);
  await runDemo(page);
  await page.mouse.move(0, 0);
  if (!folder) await save(page, path.join(root, "docs", "images", "side-by-side.png"), "light", 1440, 900);
  for (const theme of folder ? ["light", "dark"] : []) {
    await save(page, path.join(folder, `${theme}-1280.png`), theme, 1280, 800);
    await save(page, path.join(folder, `${theme}-1920.png`), theme, 1920, 1080);
  }
} finally {
  await browser.close();
  host.kill();
  await once(host, "exit");
  fs.rmSync(scratch, { recursive: true });
}
