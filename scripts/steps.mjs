// What `npm start` and `npm test` share. It must run before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export const root = path.join(import.meta.dirname, "..");

/** Runs a Node script from the project's root, and ends this process if it fails. */
export function node(args, env = {}) {
  const { status } = spawnSync(process.execPath, args, {
    cwd: root,
    stdio: "inherit",
    env: { ...process.env, ...env },
  });
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs the npm that started us, which needs no shell on any system. */
export function npm(...args) {
  node([process.env.npm_execpath, ...args]);
}

export function installIfStale() {
  const wanted = createHash("sha256")
    .update(fs.readFileSync(path.join(root, "package-lock.json")))
    .digest("hex");
  const stamp = path.join(root, "node_modules", ".installed-lock");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === wanted) return;
  console.error("Installing dependencies…");
  // Every dependency ships its binaries, and the caller builds.
  npm("ci", "--include=dev", "--ignore-scripts", "--loglevel=error");
  fs.writeFileSync(stamp, wanted);
}
