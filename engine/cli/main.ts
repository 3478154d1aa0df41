#!/usr/bin/env node
// The command line. It parses words and prints, and leaves every decision about a run to the layers below.
//
// Results go to stdout and all else to stderr. Bad input ends with one message and exit code 2, never with a stack.
import { readFileSync } from "node:fs";

// An old Node fails to link our other modules, so this one imports none of them before it can say why.
try {
  await (await import("./dispatch.ts")).dispatch();
} catch (error) {
  const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
  const needed = (JSON.parse(manifest) as { engines: { node: string } }).engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(needed, "en", { numeric: true }) >= 0) throw error;
  console.error(
    `flowscope: This is Node ${process.versions.node}, and Flowscope needs ${needed} or later (${String(error)}).\n` +
      "Load a later one's module, or unpack one from https://nodejs.org/en/download into ~/.local, which needs no root.",
  );
  process.exitCode = 1;
}
