import { createRequire } from "node:module";
import type * as Esbuild from "esbuild";

/** Loaded when it is first needed, which in a Python run is never. An `import` would also scan it for its exports. */
export function esbuild(): typeof Esbuild {
  return createRequire(import.meta.url)("esbuild") as typeof Esbuild;
}
