// One build with shared chunks, so that all entry points in a thread share one copy of each module.
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";
import { root } from "./steps.mjs";

// engine/**/NAME.entry.ts becomes dist/NAME.js.
const { indexer, ...namedEntries } = Object.fromEntries(
  fs
    .readdirSync(path.join(root, "engine"), { recursive: true })
    .filter((file) => file.endsWith(".entry.ts"))
    .map((file) => [path.basename(file, ".entry.ts"), path.join("engine", file)]),
);

/**
 * As packages these are many small files, which each thread would find and load as it starts. Copies of
 * OpenTelemetry's API share their state, and the others keep none that users' code sees.
 */
const BUNDLED =
  /^(@opentelemetry\/(api|api-logs|core|resources|sdk-logs|sdk-trace|semantic-conventions)|birpc|commander|denque|lru-cache|pidtree|zod)$/;
/** LangGraph loads the package beside this code anyway, and takes its schemas. */
const isSharedWithLangGraph = (name, importer) => name === "zod" && /engine.graphs.langgraph/.test(importer);

const FOR_NODE = {
  cwd: root,
  platform: "node",
  external: (name, importer) =>
    Boolean(importer) &&
    /^[^./]/.test(name) &&
    (!BUNDLED.test(name) || isSharedWithLangGraph(name, importer)),
  // Their ES modules, where Node would take CommonJS, so that what is unused is dropped.
  resolve: { conditionNames: ["module", "import", "default"], mainFields: ["module", "main"] },
};

export async function buildEngine() {
  // In one file of its own, which starts sooner, and whose hash is the index's version.
  await build({
    ...FOR_NODE,
    input: indexer,
    output: { file: path.join(root, "dist", "indexer.js"), comments: false },
  });
  await build({
    ...FOR_NODE,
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
  fs.chmodSync(path.join(root, "dist", "cli.js"), 0o755);
}
