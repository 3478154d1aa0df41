import { dropExtraCertificates, installIfStale, node } from "./steps.mjs";

installIfStale();
node(["scripts/build.mjs", "engine"]);
dropExtraCertificates();
node(["node_modules/vitest/vitest.mjs", "run", "test/soak.test.ts", "--disable-console-intercept"], {
  SOAK_BLOWS: process.env.SOAK_BLOWS ?? "1000",
});
