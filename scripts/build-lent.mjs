// Packages that users' code may import without installing them. With their dependencies they are thousands of files,
// which is slow on a cluster's file system, so each is built into one, under dist/node_modules, with its types.
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";
import { FOR_NODE, isInstalled, writeLicences } from "./bundling.mjs";
import { root } from "./steps.mjs";

/** With the folder of each one's types, and any further paths that it exports. */
const LENT = {
  "@langchain/ollama": ["dist"],
  "@langchain/openai": ["dist"],
  "@observablehq/plot": ["src"],
  "@opentelemetry/api": ["build/src", "experimental"],
  "@opentelemetry/api-logs": ["build/src"],
};

export async function buildLent() {
  for (const [name, [types, ...paths]] of Object.entries(LENT)) {
    const [from, to] = [path.join(root, "node_modules", name), path.join(root, "dist/node_modules", name)];
    const built = await build({
      ...FOR_NODE,
      input: { index: name, ...Object.fromEntries(paths.map((one) => [one, `${name}/${one}`])) },
      external: (imported, importer) => Boolean(importer) && isInstalled(imported),
      output: { dir: to, keepNames: true, comments: false },
    });
    writeLicences(built, path.join(to, "LICENSES.txt"));
    const isNeeded = (file) => file.endsWith(".d.ts") || fs.statSync(file).isDirectory();
    fs.cpSync(path.join(from, types), path.join(to, "types"), { recursive: true, filter: isNeeded });
    const { version } = JSON.parse(fs.readFileSync(path.join(from, "package.json"), "utf8"));
    const manifest = { name, version, type: "module", main: "index.js", types: "types/index.d.ts" };
    fs.writeFileSync(path.join(to, "package.json"), JSON.stringify(manifest));
  }
}
