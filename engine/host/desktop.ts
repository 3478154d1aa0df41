// Fetching and starting the desktop shell, from the Node that the user started.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { describeExit } from "../backends/os/process-group.ts";
import { electronVersion, entryPath, packageRoot } from "../system/installation.ts";
import { downloadFailure, sandboxFailure, type Failure } from "./desktop-advice.ts";

const MAX_SAID = 4000;
/** For its last words. Chromium's other processes may keep the pipe open. */
const MAX_DRAIN_MS = 500;

/** What the shell is to show: a workspace that it hosts itself, a host that is served already, or nothing. */
export type Shown = { workspace: string; port?: number | undefined } | { url: string } | "nothing";

export function hasDisplay(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): boolean {
  if (platform === "darwin" || platform === "win32") return !env.SSH_CONNECTION;
  return Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

/** Found by hand, because importing the package blocks on a download when the binary is missing. */
export function electronBinary(): string | undefined {
  const note = path.join(electronPackage(), "path.txt");
  if (!fs.existsSync(note)) return undefined;
  const binary = path.join(electronPackage(), "dist", fs.readFileSync(note, "utf8"));
  return fs.existsSync(binary) ? binary : undefined;
}

/** Gets Electron's package and runs its installer, for as long as that takes. Progress and errors go to `output`. Gives what went wrong. */
export async function downloadElectron(
  output: number = process.stderr.fd,
  env = process.env,
): Promise<Failure | null> {
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    once(spawn(program, args, { env: downloadEnv(env), stdio: ["ignore", output, output] }), "exit");
  const installer = path.join(electronPackage(), "install.js");
  if (!fs.existsSync(installer)) {
    const words = [
      "install",
      "--no-audit",
      "--no-fund",
      "--prefix",
      electronHome(),
      `electron@${electronVersion()}`,
    ];
    await run("npm", ...words).catch(() => {});
    if (!fs.existsSync(installer))
      return {
        problem: "Electron's package could not be installed",
        fix: `Try it by hand: npm ${words.join(" ")}`,
      };
  }
  await run(process.execPath, "--import", pathToFileURL(entryPath("download-errors")).href, installer);
  return electronBinary() ? null : downloadFailure();
}

/** The installer reads the usual proxy variables only when told to, and never npm's own settings. */
function downloadEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const proxy =
    env.https_proxy ||
    env.HTTPS_PROXY ||
    env.http_proxy ||
    env.HTTP_PROXY ||
    env.npm_config_https_proxy ||
    env.npm_config_proxy;
  if (!proxy) return env;
  const { http_proxy = env.HTTP_PROXY || proxy } = env;
  return { ...env, ELECTRON_GET_USE_PROXY: "1", https_proxy: proxy, http_proxy };
}

/** An address holds the token, so it goes in the environment, which other users cannot read. */
export function desktopCommand(
  shown: Shown,
  given = process.env,
): { args: string[]; env: NodeJS.ProcessEnv } {
  // An editor's terminal may have set it, and Electron would then be plain Node.
  const { ELECTRON_RUN_AS_NODE, ...inherited } = given;
  const env = { ...inherited, FLOWSCOPE_NODE: process.execPath };
  const entry = entryPath("electron");
  if (shown === "nothing") return { args: [entry, "--start-and-quit"], env };
  if ("url" in shown) return { args: [entry], env: { ...env, FLOWSCOPE_WINDOW_URL: shown.url } };
  return { args: [entry, `--workspace=${shown.workspace}`, `--port=${shown.port ?? 0}`], env };
}

export interface Desktop {
  /** Gives what kept the shell from working, or null once it has quit. */
  ended: Promise<Failure | null>;
  /** With no question asked. */
  quit: () => void;
  kill: () => void;
}

/**
 * Electron takes a signal for a wish to quit, and would ask its questions. So it gets a session of its own, which
 * a terminal's Ctrl-C does not reach, and quits when its stdin closes: also if this process is killed.
 */
export function startDesktop(binary: string, shown: Shown, onMessage: (text: string) => void): Desktop {
  const { args, env } = desktopCommand(shown);
  const child = spawn(binary, [...args, "--quit-with-stdin"], {
    env,
    detached: true,
    stdio: ["pipe", "inherit", "pipe"],
  });
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).slice(-MAX_SAID);
    onMessage(text);
  });
  let wasAsked = false;
  const watch = async (): Promise<Failure | null> => {
    const closed = once(child, "close").catch(() => {});
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals | null];
    await Promise.race([closed, sleep(MAX_DRAIN_MS, null, { ref: false })]);
    child.stderr.destroy();
    if (code === 0 || wasAsked) return null;
    const last = said.trim().split("\n").at(-1);
    const problem = `Electron ${describeExit(code, signal)}${last && ` (${last})`}`;
    return sandboxFailure(said, binary) ?? { problem, fix: null };
  };
  return {
    ended: watch().catch(({ message }: Error) => ({
      problem: `Electron could not start (${message})`,
      fix: null,
    })),
    quit() {
      wasAsked = true;
      child.stdin.destroy();
    },
    kill: () => void child.kill("SIGKILL"),
  };
}

/** A checkout has it. An install leaves it out, since a cluster has no use for it and it asks for Node 22. */
function electronPackage(): string {
  const own = path.join(packageRoot, "node_modules", "electron");
  return fs.existsSync(own) ? own : path.join(electronHome(), "node_modules", "electron");
}

function electronHome(): string {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  return path.join(cache, "flowscope", `electron-${electronVersion()}`);
}
