import path from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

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
    // xyflow ships a directive for the React Compiler, which means nothing in a bundle.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
