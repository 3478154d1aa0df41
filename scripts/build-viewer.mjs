// Builds what an HTML export embeds: the window, and the host's queries as a web worker.
import path from "node:path";
import * as esbuild from "esbuild";
import { root } from "./steps.mjs";

const standIn = (name) => path.join(root, "engine/exchange/viewer", name);
const forBrowser = {
  absWorkingDir: root,
  outdir: "dist/viewer",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  legalComments: "eof",
};

/** Resolves the modules that match `filter` to a file. A name that the file lacks fails the build. */
const replacing = (filter, file) => ({
  name: "replacing",
  setup: (build) => build.onResolve({ filter }, () => ({ path: file })),
});

export function buildViewer() {
  return Promise.all([
    esbuild.build({
      ...forBrowser,
      entryPoints: { page: "renderer/exported/main.tsx" },
      // KaTeX's fonts would add a megabyte to each export. Its maths is legible in the system's.
      loader: { ".svg": "dataurl", ".woff2": "empty", ".woff": "empty", ".ttf": "empty" },
      plugins: [replacing(/\/pages\.ts$/, path.join(root, "renderer/exported/no-pages.ts"))],
    }),
    esbuild.build({
      ...forBrowser,
      entryPoints: { worker: standIn("worker.ts") },
      loader: { ".wasm": "binary" },
      inject: [standIn("globals.ts")],
      alias: { "node:path": "pathe" },
      plugins: [
        replacing(/^node:(buffer|crypto|timers\/promises|url|util)$|\/installation\.ts$/, standIn("node.ts")),
      ],
    }),
  ]);
}
