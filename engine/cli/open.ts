import openInBrowser from "open";
import type { Failure } from "../host/desktop-advice.ts";
import { downloadElectron, electronBinary, hasDisplay, startDesktop, type Shown } from "../host/desktop.ts";
import { startHost } from "../host/host.ts";
import type { Server } from "../host/server.ts";
import { resolveWorkspace } from "../store/runs/workspace.ts";
import { onStopSignal } from "./stop-signal.ts";
import { plain, say } from "./terminal.ts";

export interface WindowOptions {
  /** Use the browser even where the desktop window would work. */
  browser?: boolean | undefined;
  /** False to print the address and open nothing. */
  open: boolean;
  port?: number | undefined;
}

/** Resolves when the app has shut down. */
export async function openApp(folder: string, options: WindowOptions): Promise<void> {
  const workspace = resolveWorkspace(folder);
  if (await showOnDesktop({ workspace, port: options.port }, options)) return;
  const host = await startHost(workspace, options.port);
  await showInBrowser(host, options);
  if (host.runsInProgress() > 0) say("Interrupting the runs in progress…");
  await host.close();
}

/** True once the user has closed the window. False if it is not wanted or does not work. */
export async function showOnDesktop(shown: Shown, { open, browser }: WindowOptions): Promise<boolean> {
  if (!open || browser) return false;
  const failure = await runDesktop(shown);
  if (failure === null) return true;
  say(`${failure.problem}, so Flowscope is served to the browser.`);
  if (failure.fix) say(failure.fix);
  return false;
}

/** Resolves at Ctrl-C. */
export async function showInBrowser(server: Server, { open }: WindowOptions): Promise<void> {
  const stopped = new Promise((resolve) => onStopSignal(resolve));
  console.log(server.url);
  if (open && hasDisplay(process.platform, process.env))
    await openInBrowser(server.oneTimeUrl()).catch(() => {
      say("No browser could be started. Open the address above in one.");
    });
  await stopped;
}

async function runDesktop(shown: Shown): Promise<Failure | null> {
  if (!hasDisplay(process.platform, process.env)) return { problem: "There is no display", fix: null };
  const binary = electronBinary();
  if (!binary) {
    say("Fetching Electron, which is needed only once. To do without it, press Ctrl-C and add --browser.");
    return (await downloadElectron()) ?? runDesktop(shown);
  }
  const desktop = startDesktop(binary, shown, (text) => process.stderr.write(plain(text)));
  const stopListening = onStopSignal(() => desktop.quit());
  return desktop.ended.finally(stopListening);
}
