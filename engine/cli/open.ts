import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import openInBrowser from "open";
import { downloadElectron, electronBinary, hasDisplay, startDesktop } from "../host/desktop.ts";
import { startHost } from "../host/host.ts";
import { resolveWorkspace } from "../store/runs/workspace.ts";
import { onStopSignal } from "./stop-signal.ts";

export interface OpenOptions {
  workspace: string;
  /** Use the browser even where the desktop window would work. */
  browser: boolean;
  /** False to print the address and open nothing. */
  open: boolean;
  port?: number | undefined;
}

/** Resolves when the app has shut down. */
export async function openApp({ browser, open, port, ...options }: OpenOptions): Promise<void> {
  const workspace = resolveWorkspace(options.workspace);
  const display = hasDisplay(process.platform, process.env);
  if (open && !browser) {
    const obstacle = display ? await runDesktop(workspace, port) : "There is no display";
    if (obstacle === null) return;
    console.error(`${obstacle}, so Flowscope is served to the browser.`);
  }

  const host = await startHost(workspace, port);
  const stopped = new Promise((resolve) => onStopSignal(resolve));
  console.log(host.url);
  const redirectFolder = open && display ? await pointBrowserAt(host.url) : undefined;
  await stopped;
  if (host.runsInProgress() > 0) console.error("Interrupting the runs in progress…");
  if (redirectFolder) fs.rmSync(redirectFolder, { recursive: true, force: true });
  await host.close();
}

/** Gives what kept the window from working, or null once the user has closed it. */
async function runDesktop(workspace: string, port: number | undefined): Promise<string | null> {
  if (!electronBinary()) console.error("Fetching Electron, which is needed only once…");
  const binary = electronBinary() ?? downloadElectron();
  if (!binary) return "Electron's binary is missing and could not be fetched";
  const desktop = startDesktop(binary, workspace, port);
  const stopListening = onStopSignal(() => desktop.kill());
  try {
    const [code, signal] = (await once(desktop, "exit")) as [number | null, string | null];
    return code === 0 || desktop.killed ? null : `Electron ended with ${signal ?? `exit code ${code}`}`;
  } catch (error) {
    return `Electron could not start (${(error as Error).message})`;
  } finally {
    stopListening();
  }
}

/** Other users can read a process's arguments, so the browser gets a private file that redirects. Gives its folder. */
async function pointBrowserAt(url: string): Promise<string> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-"));
  const page = path.join(folder, "open.html");
  fs.writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${url}">`);
  await openInBrowser(pathToFileURL(page).href).catch(() => {
    console.error("No browser could be started. Open the address above in one.");
  });
  return folder;
}
