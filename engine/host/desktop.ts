import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { entryPath } from "../system/installation.ts";

const DOWNLOAD_MS = 180_000;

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

/** Runs Electron's own installer. */
export function downloadElectron(): string | undefined {
  spawnSync(process.execPath, [path.join(electronPackage(), "install.js")], {
    stdio: "ignore",
    timeout: DOWNLOAD_MS,
  });
  return electronBinary();
}

export function desktopArguments(workspace: string, port = 0): string[] {
  return [entryPath("electron"), `--workspace=${workspace}`, `--port=${port}`];
}

export function startDesktop(binary: string, workspace: string, port?: number): ChildProcess {
  // An editor's terminal may have set it, and Electron would then be plain Node.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  return spawn(binary, desktopArguments(workspace, port), { env, stdio: "inherit" });
}

function electronPackage(): string {
  return path.dirname(createRequire(import.meta.url).resolve("electron/package.json"));
}
