import { ensureChromium } from "./chromium.mjs";
import { installIfStale, node, npm } from "./steps.mjs";

installIfStale();
ensureChromium();
const tool = (...args) => npm("exec", "--no", "--", ...args);
tool("prettier", "--check", "--log-level", "warn", ".");
tool("oxlint");
tool("tsc");
node(["scripts/build.mjs"]);
tool("vitest", "run");
tool("playwright", "test");
