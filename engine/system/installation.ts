import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);
const manifest = require.resolve("flowscope/package.json");

/** The folder of the running copy of Flowscope, whether this code runs from source or from the build. */
export const packageRoot: string = path.dirname(manifest);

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
