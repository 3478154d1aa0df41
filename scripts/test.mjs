import { ensureChromium } from "./chromium.mjs";
import { installClusterTools } from "./cluster-tools.mjs";
import { ensurePython } from "./python.mjs";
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

// Node reads these certificates at every start, in 0.2 s. Of the tests' many processes only npm needs them.
if (process.env.NODE_EXTRA_CA_CERTS) process.env.REGISTRY_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
delete process.env.NODE_EXTRA_CA_CERTS;
tool("vitest", "run");
tool("playwright", "test");
