import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { CodeSource } from "../flow/scheduler/scheduler.ts";
import { sourceFileOf } from "../values/classes.ts";

/** Each owner of a run compiles afresh, so that a resume gets the user's fixes. */
export function codeDir(runDir: string, owner: number): string {
  return path.join(runDir, "code", String(owner));
}

/** Where a notebook's module cells are kept, one file for each version. */
export function cellsDir(notebook: string): string {
  return path.join(path.dirname(notebook), ".flowscope", "cells", path.basename(notebook));
}

/** The notebook that a kept cell came from. Any other file is its own origin. */
export function originOf(file: string): string {
  const folder = path.dirname(file);
  const notebook = path.join(folder, "../../..", path.basename(folder));
  return cellsDir(notebook) === folder ? notebook : file;
}

/** For JavaScript and TypeScript. Files are named from the workspace, so that a workspace can be moved. */
export function codeSource(workspace: string, outDir: string): CodeSource {
  return {
    async locate({ module }) {
      const file = fileURLToPath(module);
      const compiled = file.startsWith(outDir) || sourceFileOf(module) !== file;
      const ready = compiled || /[\\/]node_modules[\\/].*\.[cm]?js$/.test(file);
      // Loaded late, since a worker that imports the API needs no compiler.
      return ready ? module : (await import("./compiler.ts")).compilerFor(outDir).compile(file);
    },
    sourceOf: ({ module }) => path.relative(workspace, sourceFileOf(module)),
    moduleOf: (source) => pathToFileURL(path.resolve(workspace, source)).href,
  };
}
