// The fixtures of the window's tests. Each test gets a workspace of its own and a real host, and looks at runs
// that the engine has made. An error on the page fails the test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { AxeBuilder } from "@axe-core/playwright";
import { _electron, test as base, expect, type ElectronApplication, type Page } from "@playwright/test";
import { desktopCommand, electronBinary, hasDisplay } from "../engine/host/desktop.ts";
import { entryPath, packageRoot } from "../engine/system/installation.ts";
import { CHROMIUM_FLAGS, findChromium } from "../scripts/chromium.mjs";

export const electron = hasDisplay(process.platform, process.env) ? electronBinary() : undefined;

/** A page whose host has gone keeps trying to reach it, and may have been fetching a part of its code. */
const UNREACHABLE = /WebSocket|ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE|code could not be fetched/;

export interface App {
  page: Page;
  /** Only in Electron. */
  desktop?: ElectronApplication | undefined;
  quit: () => Promise<void>;
  /** With no chance to tidy up. */
  kill: () => Promise<void>;
}

export function flowscope(workspace: string, ...args: string[]) {
  return flowscopeWith({}, workspace, ...args);
}

export function flowscopeWith(env: NodeJS.ProcessEnv, workspace: string, ...args: string[]) {
  const child = spawn(process.execPath, [entryPath("cli"), ...args, "--workspace", workspace], {
    cwd: workspace,
    env: { ...process.env, ...env },
  });
  child.stderr.resume();
  return { child, exited: once(child, "exit") };
}

async function serve(workspace: string, page: Page): Promise<App> {
  const { child, exited } = flowscope(workspace, "open", "--no-open");
  const [url] = await once(createInterface(child.stdout), "line");
  await page.goto(url);
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await exited;
  };
  return { page, quit: () => end("SIGTERM"), kill: () => end("SIGKILL") };
}

async function launchDesktop(workspace: string, profile: string): Promise<App> {
  const { args, env } = desktopCommand({ workspace });
  const desktop = await _electron.launch({
    executablePath: electron,
    args: [...args, `--user-data-dir=${profile}`],
    env: env as Record<string, string>,
  });
  // The question before quitting is a native dialog, which no page can answer.
  await desktop.evaluate(({ dialog }) => void (dialog.showMessageBoxSync = () => 0));
  let hasQuit = false;
  desktop.on("close", () => {
    hasQuit = true;
  });
  const kill = async () => {
    desktop.process().kill("SIGKILL");
    await once(desktop.process(), "exit");
  };
  return {
    page: await desktop.firstWindow(),
    desktop,
    quit: async () => (hasQuit ? undefined : desktop.close()),
    kill,
  };
}

interface Fixtures {
  /** A copy of the examples and of the campaigns in `fixtures`. */
  workspace: string;
  /** Starts the app: in Electron where its binary exists, and otherwise in Chromium. An error that is left in `complaints` fails the test. */
  launch: (workspace?: string) => Promise<App & { complaints: string[] }>;
}

export const test = base.extend<Fixtures>({
  launchOptions: [{ executablePath: findChromium(), args: CHROMIUM_FLAGS }, { scope: "worker" }],

  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async workspace({}, provide) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope é "));
    for (const source of ["examples", "e2e/fixtures"]) {
      const filter = (file: string) => path.basename(file) !== ".flowscope";
      fs.cpSync(path.join(packageRoot, source), folder, { recursive: true, filter });
    }
    await provide(folder);
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  },

  async launch({ workspace, context }, provide) {
    const apps: App[] = [];
    const complaints: string[] = [];
    await provide(async (folder = workspace) => {
      const { page, desktop, quit, kill } = electron
        ? await launchDesktop(folder, path.join(workspace, ".profile"))
        : await serve(folder, await context.newPage());
      let ended = false;
      const ending = (end: () => Promise<void>) => () => {
        ended = true;
        return end();
      };
      const app = { page, desktop, quit: ending(quit), kill: ending(kill), complaints };
      page.on("pageerror", (error) => complaints.push(String(error)));
      page.on("console", (message) => {
        const expected = ended && UNREACHABLE.test(message.text());
        if (message.type() === "error" && !expected) complaints.push(message.text());
      });
      apps.push(app);
      return app;
    });
    for (const app of apps) await app.quit();
    expect(complaints).toEqual([]);
  },
});

let shots = 0;

/** Where FLOWSCOPE_SHOTS names a folder, each page that is checked is also saved there, to be looked at. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    if (process.env.FLOWSCOPE_SHOTS) {
      const { file, line } = base.info();
      const name = `${path.basename(file, ".spec.ts")}-${line}-${shots++}-${colorScheme}.png`;
      await page.screenshot({ path: path.join(process.env.FLOWSCOPE_SHOTS, name) });
    }
    // The theme changes only the colours.
    const runOnly = colorScheme === "dark" ? ["color-contrast"] : undefined;
    // Loading axe anew costs as much as a check does.
    const loaded = await Promise.all(page.frames().map((frame) => frame.evaluate(() => "axe" in window)));
    const axe = new AxeBuilder({ page, axeSource: loaded.every(Boolean) ? ";" : undefined }).options({
      resultTypes: ["violations"],
      ...(runOnly && { runOnly }),
    });
    // Legacy mode opens no second page, which Electron could not give it.
    const { violations } = await axe.setLegacyMode().analyze();
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(grave.map(({ id, nodes }) => [colorScheme, id, nodes.map(({ html }) => html)])).toEqual([]);
  }
}
