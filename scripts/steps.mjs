// What `npm start` and `npm test` share. It must run before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export const root = path.join(import.meta.dirname, "..");
/** Written when a build of every part has ended. */
export const BUILD_STAMP = path.join(root, "dist", ".built");

/** All that these folders hold, at any depth, by its path from the root. */
export function filesIn(...folders) {
  return folders.flatMap((top) =>
    fs.readdirSync(path.join(root, top), { recursive: true }).map((file) => path.join(top, file)),
  );
}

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

export function buildIfStale() {
  const changed = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = [...filesIn("engine", "renderer", "electron", "scripts"), "package-lock.json"];
  const built = changed(BUILD_STAMP);
  if (sources.every((file) => changed(path.join(root, file)) < built)) return;
  console.error("Building…");
  node(["scripts/build.mjs"]);
}

/** Node reads these certificates at every start, in 0.2 s. A test that runs npm finds them in REGISTRY_CA_CERTS. */
export function dropExtraCertificates() {
  if (process.env.NODE_EXTRA_CA_CERTS) process.env.REGISTRY_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  delete process.env.NODE_EXTRA_CA_CERTS;
}
