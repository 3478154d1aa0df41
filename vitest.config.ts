import os from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{engine,renderer,electron,examples,test}/**/*.test.{ts,tsx}"],
    exclude: ["**/node_modules/**", "**/.flowscope/**"],
    // Workers run the build, so tests must load that very copy and not one that Vite has transformed.
    server: { deps: { external: [/\/dist\//] } },
    // One for each core, and not one fewer: many tests mostly wait.
    maxWorkers: os.availableParallelism(),
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
