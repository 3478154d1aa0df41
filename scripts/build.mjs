// Builds the parts named on the command line, or all of them: engine, lent, types, renderer, viewer, electron.
import fs from "node:fs";
import path from "node:path";
import { BUILD_STAMP, root } from "./steps.mjs";

const dist = path.join(root, "dist");

const parts = {
  engine: async () => (await import("./build-engine.mjs")).buildEngine(),
  lent: async () => (await import("./build-lent.mjs")).buildLent(),
  types: async () => (await import("./build-types.mjs")).buildTypes(),
  renderer: async () => {
    const vite = await import("vite");
    await vite.build({ configFile: path.join(root, "vite.config.ts"), logLevel: "warn" });
  },
  viewer: async () => (await import("./build-viewer.mjs")).buildViewer(),
  electron: async () => (await import("./build-engine.mjs")).buildElectron(),
};

const asked = process.argv.slice(2);
if (asked.length === 0) fs.rmSync(dist, { recursive: true, force: true });
await Promise.all((asked.length > 0 ? asked : Object.keys(parts)).map((name) => parts[name]()));
if (asked.length === 0) fs.writeFileSync(BUILD_STAMP, "");
