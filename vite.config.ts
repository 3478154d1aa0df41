import path from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

/** Libraries of which the first paint calls a large part. */
const RUN_AT_START = /node_modules.(react-dom|react-resizable-panels)\b/;

export default defineConfig({
  root: path.join(import.meta.dirname, "renderer"),
  plugins: [react()],
  build: {
    outDir: "../dist/renderer",
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // It is served from loopback.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      // xyflow ships a directive for the React Compiler, which means nothing in a bundle.
      checks: { moduleLevelDirective: false },
      output: {
        // V8 compiles a file with this hint on another thread as it arrives, and not function by function on the page's.
        postBanner: ({ moduleIds }) =>
          moduleIds.some((id) => RUN_AT_START.test(id)) ? "//# allFunctionsCalledOnLoad" : "",
      },
    },
  },
});
