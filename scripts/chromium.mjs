// The browser for the window's tests. It must run before anything is installed.
import fs from "node:fs";
import { aptInstall, findProgram } from "./system-programs.mjs";

/** The first needs the least of the machine. */
const NAMES = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
];

/** Without these, Chromium calls its makers' servers as it starts. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** The one that FLOWSCOPE_CHROMIUM names, or else the first on PATH. */
export function findChromium() {
  const named = process.env.FLOWSCOPE_CHROMIUM;
  if (named) return fs.existsSync(named) ? named : undefined;
  return findProgram(...NAMES);
}

/** Gives the browser's path, after installing it if need be. Where that cannot be done, says how and exits. */
export function ensureChromium() {
  const mayInstall = !process.env.FLOWSCOPE_CHROMIUM && process.getuid?.() === 0 && findProgram("apt-get");
  if (!findChromium() && mayInstall) {
    console.error("Installing Chromium…");
    aptInstall([NAMES[0]]);
  }
  const found = findChromium();
  if (found) return found;
  console.error(
    "The window's tests need Chromium or Chrome. Install it (on Debian: sudo apt-get install chromium), " +
      "or set FLOWSCOPE_CHROMIUM to the full path of its program.",
  );
  process.exit(1);
}
