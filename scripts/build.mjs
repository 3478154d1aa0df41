// Builds the parts named on the command line, or all of them: engine, types, renderer, viewer, electron.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import * as esbuild from "esbuild";
import { BUILD_STAMP, root } from "./steps.mjs";

const dist = path.join(root, "dist");

const parts = {
  engine: async () => (await import("./build-engine.mjs")).buildEngine(),
  types: async () => {
    const tsc = ["node_modules/typescript-native/bin/tsc", "--project", "tsconfig.types.json"];
    const [code] = await once(spawn(process.execPath, tsc, { cwd: root, stdio: "inherit" }), "exit");
    if (code !== 0) throw new Error("The type declarations could not be built.");
  },
  renderer: async () => {
    const vite = await import("vite");
    await vite.build({ configFile: path.join(root, "vite.config.ts"), logLevel: "warn" });
  },
  viewer: async () => (await import("./build-viewer.mjs")).buildViewer(),
  electron: () =>
    esbuild.build({
      absWorkingDir: root,
      entryPoints: { electron: "electron/main.ts" },
      outdir: dist,
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      target: "node20",
    }),
};

const asked = process.argv.slice(2);
if (asked.length === 0) fs.rmSync(dist, { recursive: true, force: true });
await Promise.all((asked.length > 0 ? asked : Object.keys(parts)).map((name) => parts[name]()));
if (asked.length === 0) fs.writeFileSync(BUILD_STAMP, "");
