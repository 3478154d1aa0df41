import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{engine,formats,renderer,electron,examples,test}/**/*.test.{ts,tsx}"],
    exclude: ["**/node_modules/**", "**/.flowscope/**"],
    // Workers run the build, so tests must load that very copy and not one that Vite has transformed.
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
