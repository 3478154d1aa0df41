import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildIfStale, installIfStale, root } from "./steps.mjs";

installIfStale();
buildIfStale();

// In this process, so that Ctrl-C and SIGTERM reach the app itself.
const cli = path.join(root, "dist", "cli.js");
process.argv = [
  process.execPath,
  cli,
  "open",
  "--workspace",
  path.join(root, "examples"),
  ...process.argv.slice(2),
];
await import(pathToFileURL(cli).href);
