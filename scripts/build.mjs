// Builds the parts named on the command line, or all of them: engine, types, renderer, viewer, electron.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import { BUILD_STAMP, root } from "./steps.mjs";

const dist = path.join(root, "dist");
const forNode = {
  absWorkingDir: root,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
};

// engine/**/NAME.entry.ts becomes dist/NAME.js.
const namedEntries = Object.fromEntries(
  fs
    .readdirSync(path.join(root, "engine"), { recursive: true })
    .filter((file) => file.endsWith(".entry.ts"))
    .map((file) => [path.basename(file, ".entry.ts"), path.join("engine", file)]),
);

// As packages these are hundreds of files, and loading them stalls a run at its first span.
const bundledSdk = Object.fromEntries(
  ["core", "resources", "sdk-logs", "sdk-trace", "semantic-conventions"].map((name) => {
    const entry = fileURLToPath(import.meta.resolve(`@opentelemetry/${name}`));
    // Their ES modules, where Node would take CommonJS, so that what is unused is dropped.
    return [`@opentelemetry/${name}`, entry.replace(/src([\\/]index\.js)$/, "esm$1")];
  }),
);

const parts = {
  // One build with shared chunks, so that all entry points in a thread share one copy of each module.
  engine: () =>
    esbuild.build({
      ...forNode,
      entryPoints: {
        api: "engine/api.ts",
        langgraph: "engine/langgraph/api.ts",
        "langgraph-classes": "engine/langgraph/value-classes.ts",
        cli: "engine/cli/main.ts",
        "run-thread": "engine/campaign/run-thread.ts",
        detached: "engine/campaign/detached-process.ts",
        compiler: "engine/campaign/compiler.ts",
        worker: "engine/backends/worker.ts",
        "telemetry-sdk": "engine/telemetry/sdk.ts",
        ...namedEntries,
      },
      alias: bundledSdk,
      outdir: dist,
      chunkNames: "chunks/[name]-[hash]",
      splitting: true,
      // No keepNames: it renames every closure as it is made, which slows each task. api.test.ts holds the classes' names.
    }),
  types: async () => {
    const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"];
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
      ...forNode,
      entryPoints: { electron: "electron/main.ts" },
      outdir: dist,
      keepNames: false,
    }),
};

const asked = process.argv.slice(2);
if (asked.length === 0) fs.rmSync(dist, { recursive: true, force: true });
await Promise.all((asked.length > 0 ? asked : Object.keys(parts)).map((name) => parts[name]()));
if (asked.length === 0) fs.writeFileSync(BUILD_STAMP, "");
