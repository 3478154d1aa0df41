import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";
import { CHROMIUM_FLAGS, ensureChromium } from "../../scripts/chromium.mjs";
import { benchFile, scratch } from "../measure.mjs";

/** Calls `work` with the address of a fresh host. Its index is in `cache`, and is empty if that folder is. */
export async function withHost(workspace, cache, work) {
  const args = [benchFile("../dist/cli.js"), "open", "--no-open", "--workspace", workspace];
  const env = { ...process.env, TMPDIR: cache };
  const host = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(host, "exit");
  try {
    const [url] = await once(createInterface(host.stdout), "line");
    return await work(url);
  } finally {
    host.kill();
    await exited;
  }
}

/** Calls `work` with the page of a fresh browser. */
export async function withPage(work) {
  const browser = await chromium.launch({ executablePath: ensureChromium(), args: CHROMIUM_FLAGS });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.addInitScript(installProbes);
    return await work(page);
  } finally {
    await browser.close();
  }
}

/** Calls `work` with the page, and a function that opens a view of a fresh host in it. */
export function withSession(page, workspace, cache, work) {
  return withHost(workspace, cache, (url) => {
    const open = async (hash) => {
      await page.goto("about:blank");
      await page.goto(`${url}#${hash}`, { waitUntil: "commit" });
      return page;
    };
    return work({ page, open });
  });
}

/** The same in a fresh browser, with a host that has seen no run. */
export function withWindow(workspace, work) {
  return withPage((page) => scratch((cache) => withSession(page, workspace, cache, work)));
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
