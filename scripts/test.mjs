import { ensureChromium } from "./chromium.mjs";
import { ensurePython } from "./python.mjs";
import { installClusterTools } from "./cluster-tools.mjs";
import { installIfStale, node, npm } from "./steps.mjs";

installIfStale();
ensureChromium();
if (process.env.CI) installClusterTools();
ensurePython();
const tool = (...args) => npm("exec", "--no", "--", ...args);
tool("prettier", "--check", "--log-level", "warn", ".");
tool("oxlint");
tool("tsc");
node(["scripts/build.mjs"]);
tool("vitest", "run");
tool("playwright", "test");
