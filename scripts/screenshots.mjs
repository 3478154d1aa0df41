// Runs campaigns in the built app, and saves the docs' pictures. Given a folder, it saves each scene there
// instead, in both themes and at two sizes.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";
import { CHROMIUM_FLAGS, ensureChromium } from "./chromium.mjs";
import { ensurePython, findPython } from "./python.mjs";
import { FILES } from "./screenshot-files.mjs";
import { root } from "./steps.mjs";

const CLI = path.join(root, "dist", "cli.js");
const [folder] = process.argv.slice(2);
if (folder) fs.mkdirSync(folder, { recursive: true });
let page;

const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" }).first();
const tab = (name) => page.getByRole("tab", { name }).first();
const see = (text) =>
  page
    .getByText(text, { exact: typeof text === "string" })
    .first()
    .waitFor();
const status = (text) => page.locator(".run-header").last().getByRole("status").getByText(text).waitFor();

async function run(file) {
  await page.getByRole("combobox", { name: "Campaign", exact: true }).selectOption(file);
  await button("Run").click();
}

async function runNotebook(name) {
  await page.getByRole("region", { name: "Files" }).getByRole("button", { name }).click();
  await page.getByRole("heading", { name }).waitFor();
  await button("Run all").click();
}

/** Each starts where the one before ended. */
const SCENES = {
  async "side-by-side"() {
    await button("Load campaign").click();
    await page.getByLabel("agent mode").selectOption("corrects");
    await button("Run both").click();
    await see("The same");
    // To the second cycle, which has the retried simulation, and to the first decision.
    await page.reload();
    for (const side of ["flowgentic", "direct"]) {
      const list = page
        .getByRole("region", { name: `Tasks of ${side}` })
        .getByRole("list", { name: "compute" });
      await list.evaluate(({ parentElement }) => parentElement.scrollTo(0, 4 * 22));
    }
    await button("Load campaign").click();
    await page.getByLabel("agent mode").selectOption("corrects");
  },
  async why() {
    await button("Close").click();
    await button(/^ai-hpc-coupling.*flowgentic/).click();
    await tab("Tasks").click();
    await page.getByRole("searchbox").fill("simulation");
    await button(/^task\.000015/).click();
    await see("Follows");
  },
  async timeline() {
    await tab("Timeline").click();
    await page.getByRole("group", { name: "Critical path" }).waitFor();
  },
  async paused() {
    await tab("Overview").click();
    await page.getByLabel("Start paused").check();
    await button("Run").click();
    await button(/^analyst_agent, pending/).click();
    await page.getByLabel("Condition on analyst_agent").first().fill("uncertainty < 1");
    await page.keyboard.press("Enter");
    await button("Breakpoints 1").waitFor();
    await button("Continue").click();
    await see(/^Breakpoint on/);
    await button(/^in analyst_agent/).click();
  },
  async fork() {
    await button("Breakpoint on analyst_agent").click();
    await button("Continue").click();
    await status("done");
    await button("Fork").click();
    await page.getByLabel("Before step or uid").fill("8");
    await page.getByRole("dialog").getByLabel("radius").fill("0.6");
    await button("Fork run").click();
    await see("Different");
    await status("done");
  },
  async differences() {
    await tab("Differences").click();
  },
  async graph() {
    await tab("Graph").click();
    await run("routes.ts");
    await see("publish");
    await status("done");
  },
  async failure() {
    await tab("Overview").click();
    await run("relax.ts");
    await see("Lost");
  },
  async "run-table"() {
    await page.getByRole("combobox", { name: "Campaign", exact: true }).selectOption("descent.ts");
    await button("Sweep…").click();
    await page.getByRole("dialog").getByLabel("rate").fill("0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.7, 0.9, 1.1");
    await page.getByRole("dialog").getByLabel("start").fill("2, 4");
    await button("Start 18 runs").click();
    await page.locator("td[data-column=status]", { hasText: "done" }).nth(17).waitFor();
    await button("loss").click();
  },
  async conversation() {
    const words = ["run", "melting.ts", "--messages", "When do copper and tin melt?", "--json"];
    const { id } = JSON.parse(execFileSync(process.execPath, [CLI, ...words], { cwd: workspace }));
    await page.goto(`${page.url().split("#")[0]}#run=${id}`);
    await tab("Conversation").click();
    await page.getByRole("textbox", { name: "Message", exact: true }).fill("And lead?");
    await button("Send").click();
    await see("lead");
    await status("done");
    await page.getByRole("group", { name: "Call of melting_point" }).last().getByRole("button").click();
  },
  async notebook() {
    await runNotebook("tour.ts");
    await page
      .getByRole("button", { name: /^bond-length/ })
      .nth(1)
      .waitFor();
    await see("Kernel idle");
    const heading = page.getByRole("heading", { name: "A run, step by step" });
    await heading.evaluate((element) => element.scrollIntoView());
    await page.frameLocator("iframe").first().getByText("propose").first().waitFor();
  },
  async "python-notebook"() {
    await runNotebook("search.py");
    await page.getByRole("group", { name: "Output", exact: true }).getByRole("img").waitFor();
    await see("Kernel idle");
  },
};

async function save(file, colorScheme, width, height) {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height });
  await page.mouse.move(0, 0);
  // Panes ask the host for what they show, so the picture is ready when it stops changing.
  let [before, now] = [undefined, await page.screenshot({ animations: "disabled" })];
  for (let tries = 0; tries < 4 && !before?.equals(now); tries++) {
    await page.waitForTimeout(400);
    [before, now] = [now, await page.screenshot({ animations: "disabled" })];
  }
  fs.writeFileSync(file, now);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-"));
const workspace = path.join(scratch, "examples");
const filter = (file) => path.basename(file) !== ".flowscope";
fs.cpSync(path.join(root, "examples"), workspace, { recursive: true, filter });
for (const file of ["routes.ts", "descent.ts"])
  fs.cpSync(path.join(root, "e2e", "fixtures", file), path.join(workspace, file));
for (const [file, text] of Object.entries(FILES)) fs.writeFileSync(path.join(workspace, file), text);
const browser = await chromium.launch({ executablePath: ensureChromium(), args: CHROMIUM_FLAGS });
ensurePython();
const host = spawn(process.execPath, [CLI, "open", "--no-open", "--workspace", workspace], {
  stdio: ["ignore", "pipe", "inherit"],
  env: { ...process.env, FLOWSCOPE_PYTHON: findPython() },
});
try {
  const [url] = await once(createInterface(host.stdout), "line");
  page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  for (const [name, play] of Object.entries(SCENES)) {
    await play();
    if (!folder) await save(path.join(root, "docs", "images", `${name}.png`), "light", 1440, 900);
    for (const theme of folder ? ["light", "dark"] : []) {
      await save(path.join(folder, `${name}-${theme}-1920.png`), theme, 1920, 1080);
      await save(path.join(folder, `${name}-${theme}-1280.png`), theme, 1280, 800);
    }
  }
} finally {
  await browser.close();
  host.kill();
  await once(host, "exit");
  fs.rmSync(scratch, { recursive: true });
}
