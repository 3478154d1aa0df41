import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { CodeSource } from "../flow/scheduler.ts";
import { sourceFileOf } from "../values/classes.ts";

/** Each owner of a run compiles afresh, so that a resume gets the user's fixes. */
export function codeDir(runDir: string, owner: number): string {
  return path.join(runDir, "code", String(owner));
}

/** Files are named from the workspace, so that a workspace can be moved. */
export function codeSource(workspace: string, outDir: string): CodeSource {
  return {
    async locate(module) {
      const file = fileURLToPath(module);
      const ready = file.startsWith(outDir) || /[\\/]node_modules[\\/].*\.[cm]?js$/.test(file);
      // Loaded late, since a worker that imports the API needs no compiler.
      return ready ? module : (await import("./compiler.ts")).compilerFor(outDir).compile(file);
    },
    sourceOf: (module) => path.relative(workspace, sourceFileOf(module)),
    moduleOf: (source) => pathToFileURL(path.resolve(workspace, source)).href,
  };
}
