// One build with shared chunks, so that all entry points in a thread share one copy of each module.
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";
import { FOR_NODE, isInstalled, writeLicences } from "./bundling.mjs";
import { filesIn, root } from "./steps.mjs";

// engine/**/NAME.entry.ts becomes dist/NAME.js.
const { indexer, ...namedEntries } = Object.fromEntries(
  filesIn("engine")
    .filter((file) => file.endsWith(".entry.ts"))
    .map((file) => [path.basename(file, ".entry.ts"), file]),
);

/**
 * zod is installed for users' code, and bundled all the same, since each thread would find and load its many files as
 * it starts. But LangGraph loads the package beside its driver anyway, and takes the driver's schemas.
 */
const isOwnZod = (name, importer) => name === "zod" && !/engine.graphs.langgraph/.test(importer);
/** Plot is in dist/node_modules, Electron has its own module, and linkedom does without `canvas`. */
const FOUND_LATER = /^(@observablehq\/plot|electron|canvas)$/;

const FOR_ENGINE = {
  ...FOR_NODE,
  external: (name, importer) =>
    Boolean(importer) && (FOUND_LATER.test(name) || (isInstalled(name) && !isOwnZod(name, importer))),
};

export async function buildEngine() {
  // In one file of its own, which starts sooner, and whose hash is the index's version.
  await build({
    ...FOR_ENGINE,
    input: indexer,
    output: { file: path.join(root, "dist", "indexer.js"), comments: false },
  });
  const built = await build({
    ...FOR_ENGINE,
    input: {
      api: "engine/api.ts",
      langgraph: "engine/graphs/langgraph/api.ts",
      "langgraph-classes": "engine/values/langchain-classes.ts",
      cli: "engine/cli/main.ts",
      compiler: "engine/loading/compiler.ts",
      worker: "engine/backends/worker/worker.ts",
      "telemetry-sdk": "engine/telemetry/sdk.ts",
      ...namedEntries,
    },
    output: {
      dir: path.join(root, "dist"),
      chunkFileNames: "chunks/[name]-[hash].js",
      comments: { legal: true, jsdoc: false },
      // A worker starts much sooner from one file than from fifty.
      codeSplitting: { groups: [{ name: "core", test: /engine.(api|backends.worker.serve-jobs)\.ts$/ }] },
      // No keepNames: it renames every closure as it is made, which slows each task. api.test.ts holds the classes' names.
    },
  });
  writeLicences(built, path.join(root, "dist", "LICENSES.txt"));
  fs.chmodSync(path.join(root, "dist", "cli.js"), 0o755);
}

export async function buildElectron() {
  const output = { file: path.join(root, "dist", "electron.js"), codeSplitting: false };
  await build({ ...FOR_ENGINE, input: "electron/main.ts", output });
}
