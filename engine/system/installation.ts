import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);
const manifest = require.resolve("flowscope/package.json");

/** The folder of the running copy of Flowscope, whether this code runs from source or from the build. */
export const packageRoot: string = path.dirname(manifest);

/** The oldest Node that Flowscope runs on. */
export const MIN_NODE = "20.20";

// Electron's own path is not Node's. Every thread loads this module, so workers, jobs, detached runs and users' code
// all start the Node that started the app.
if (process.versions.electron) process.execPath = process.env.FLOWSCOPE_NODE || "node";

export const distDir: string = path.join(packageRoot, "dist");

/** A built entry point, by the name that scripts/build.mjs gives it. */
export function entryPath(name: string): string {
  return path.join(distDir, `${name}.js`);
}

/** Loads an entry point at the moment of need, for code that is too heavy for every worker to import. */
export function requireEntry(name: string): unknown {
  return require(entryPath(name));
}

export function packageVersion(): string {
  return (require(manifest) as { version: string }).version;
}

export function electronVersion(): string {
  return (require(manifest) as { devDependencies: { electron: string } }).devDependencies.electron;
}
