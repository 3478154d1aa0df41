import path from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Libraries of which the first paint calls a large part. */
const RUN_AT_START = /node_modules.(react-dom|react-resizable-panels)\b/;

/** V8 compiles a file with this hint on another thread as it arrives, and not function by function on the page's. */
const compileHint: Plugin = {
  name: "compile-hint",
  generateBundle: {
    // The hint must be the first line, and Vite adds one of its own.
    order: "post",
    handler(_options, bundle) {
      for (const file of Object.values(bundle))
        if (file.type === "chunk" && file.moduleIds.some((id) => RUN_AT_START.test(id)))
          file.code = `//# allFunctionsCalledOnLoad\n${file.code}`;
    },
  },
};

export default defineConfig({
  root: path.join(import.meta.dirname, "renderer"),
  plugins: [react(), compileHint],
  build: {
    outDir: "../dist/renderer",
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // It is served from loopback.
    chunkSizeWarningLimit: 2000,
    // xyflow ships a directive for the React Compiler, which means nothing in a bundle.
    // 3Dmol.js has an eval for callbacks that are given as text. It gets none, and the policy forbids it.
    rolldownOptions: { checks: { moduleLevelDirective: false, eval: false } },
  },
});
