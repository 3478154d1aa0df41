// Hundreds of files load a third sooner in one go, and without their source maps, than through `import`.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { shielded } from "./thread-shield.ts";

/** The compiler starts each import statement on a line, and has made a file's URL of what it names. */
const STATIC_IMPORT = /^(?:import|export|\}) .*?"(file:[^"]+)";$/gm;
/** Large, and indifferent to what the user's code has done before they load. */
const LIBRARY = /[\\/]node_modules[\\/](zod|@langchain[\\/](core|langgraph|openai|ollama))[\\/]/;

/**
 * Loads the large libraries that a compiled module is sure to import. No `import` may be under way on this thread,
 * since Node cannot load one file in both ways at once.
 */
export function preloadLibraries(module: string): void {
  process.setSourceMapsEnabled(false);
  try {
    for (const entry of librariesOf(fileURLToPath(module))) shielded(() => void createRequire(entry)(entry));
  } catch {
    // The import that follows meets the same fault, and says where.
  }
  process.setSourceMapsEnabled(true);
}

export function librariesOf(compiled: string): string[] {
  const files = new Set([compiled]);
  for (const file of files) {
    if (path.dirname(file) !== path.dirname(compiled)) continue;
    for (const [, url = ""] of fs.readFileSync(file, "utf8").matchAll(STATIC_IMPORT))
      files.add(fileURLToPath(url));
  }
  return [...files].filter((file) => LIBRARY.test(file));
}
