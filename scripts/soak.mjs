import { installIfStale, node } from "./steps.mjs";

installIfStale();
node(["scripts/build.mjs", "engine"]);
// Node would read these at each of a thousand starts.
delete process.env.NODE_EXTRA_CA_CERTS;
node(["node_modules/vitest/vitest.mjs", "run", "test/soak.test.ts", "--disable-console-intercept"], {
  SOAK_BLOWS: process.env.SOAK_BLOWS ?? "1000",
});
