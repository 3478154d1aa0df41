import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";
import { CHROMIUM_FLAGS, ensureChromium } from "../../scripts/chromium.mjs";
import { benchFile } from "../measure.mjs";

/** Calls `work` with the page of a fresh browser, and a function that opens a view of a fresh host in it. */
export async function withWindow(workspace, work) {
  const browser = await chromium.launch({ executablePath: ensureChromium(), args: CHROMIUM_FLAGS });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(installProbes);
  const args = [benchFile("../dist/cli.js"), "open", "--no-open", "--workspace", workspace];
  const host = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(host, "exit");
  try {
    const [url] = await once(createInterface(host.stdout), "line");
    const open = async (hash) => {
      await page.goto("about:blank");
      await page.goto(`${url}#${hash}`, { waitUntil: "commit" });
      return page;
    };
    return await work({ page, open });
  } finally {
    await browser.close();
    host.kill();
    await exited;
  }
}

/** Runs in the page, so that no figure holds the time that it takes to talk to the browser. */
function installProbes() {
  const frame = () => new Promise(requestAnimationFrame);
  window.frame = frame;
  /** The page's time at the end of the first frame in which `holds` does. */
  window.shown = async (holds, patienceMs = 30_000) => {
    const deadline = performance.now() + patienceMs;
    while ((await frame(), !holds()))
      if (performance.now() > deadline) throw new Error(`The window never showed ${holds}`);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now();
  };
  window.textOf = (selector) => document.querySelector(selector)?.textContent ?? "";
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}
