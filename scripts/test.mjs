import { ensureChromium } from "./chromium.mjs";
import { ensurePython } from "./python.mjs";
import { installIfStale, node, npm } from "./steps.mjs";

installIfStale();
ensureChromium();
ensurePython();
const tool = (...args) => npm("exec", "--no", "--", ...args);
tool("prettier", "--check", "--log-level", "warn", ".");
tool("oxlint");
tool("tsc");
node(["scripts/build.mjs"]);
tool("vitest", "run");
tool("playwright", "test");
