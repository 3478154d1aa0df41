// What the tests need from the system. It must run before anything is installed.
import { ensureChromium } from "./chromium.mjs";
import { installClusterTools } from "./cluster-tools.mjs";

ensureChromium();
if (process.env.CI) installClusterTools();
