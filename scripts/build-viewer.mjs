// Builds what an HTML export embeds: the window, and the host's queries as a web worker.
import path from "node:path";
import * as esbuild from "esbuild";

const root = path.join(import.meta.dirname, "..");
const standIn = (name) => path.join(root, "engine/export/viewer", name);
const forBrowser = {
  absWorkingDir: root,
  outdir: "dist/viewer",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  legalComments: "eof",
};

/** Gives the modules that match `filter` other contents. */
const replacing = (filter, contents) => ({
  name: "replacing",
  setup(build) {
    build.onResolve({ filter }, ({ path: name }) => ({ path: name, namespace: filter.source }));
    build.onLoad({ filter: /./, namespace: filter.source }, () => ({ contents, resolveDir: root }));
  },
});

/** As CommonJS, so that a name which only a command would call is undefined and no error. */
const exporting = (file) =>
  `const all = require(${JSON.stringify(file)}); module.exports = { ...all, ...all.default };`;

export function buildViewer() {
  return Promise.all([
    esbuild.build({
      ...forBrowser,
      entryPoints: { page: "renderer/exported/main.tsx" },
      loader: { ".svg": "dataurl" },
      // The pages belong to a workspace, and the notebook would bring a compiler with it.
      plugins: [replacing(/\/pages\.ts$/, "export const PAGES = [];")],
    }),
    esbuild.build({
      ...forBrowser,
      entryPoints: { worker: standIn("worker.ts") },
      loader: { ".wasm": "binary" },
      inject: [standIn("globals.ts")],
      alias: { "node:path": "pathe", "@photostructure/sqlite": standIn("sqlite.ts") },
      plugins: [
        replacing(/^node:fs$/, exporting(standIn("files.ts"))),
        replacing(/^node:([^p]|process|perf)|\/installation\.ts$/, exporting(standIn("node.ts"))),
      ],
    }),
  ]);
}
