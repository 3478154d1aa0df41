/**
 * The run's own copies of users' Python files. Workers import from these, and add any that they find missing, under
 * the same names (python/flowscope/_worker/kept_sources.py). They are made here first so that a job which waits for
 * hours in a queue still gets the code that the run began with.
 */
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { filesOfModule, withImports } from "../flow/python-imports.ts";
import type { PythonImport } from "../flow/python.ts";
import { sourceCopy } from "../system/code-copies.ts";
import { createWhole } from "../system/publish.ts";

export class PythonSources {
  /** The SHA-256 of each copy, by the file's path from the workspace. */
  readonly sums: Record<string, string> = {};
  /** The files that import statements have led to, by their paths from the workspace. */
  readonly named = new Set<string>();
  private readonly searched = new Set<string>();

  constructor(
    private readonly workspace: string,
    private readonly codeDir: string,
  ) {}

  /** Keeps a module, and whatever of the user's own it names in an import statement, even inside a function. */
  keepImports({ root, name }: PythonImport, paths: string[] = []): void {
    const roots = [root, ...paths, this.workspace];
    withImports(filesOfModule(roots, name), roots, (file) => {
      if (this.searched.has(`${root} ${file}`)) return undefined;
      this.searched.add(`${root} ${file}`);
      this.named.add(path.relative(this.workspace, file));
      return this.keep(file)?.toString();
    });
  }

  /** Gives the copy's content. Nothing for a file that is not there. */
  keep(file: string): Buffer | undefined {
    const copy = sourceCopy(this.codeDir, file);
    if (!fs.existsSync(copy)) {
      if (!fs.existsSync(file)) return undefined;
      // A worker may be first.
      createWhole(copy, fs.readFileSync(file));
    }
    const content = fs.readFileSync(copy);
    this.sums[path.relative(this.workspace, file)] = hash("sha256", content);
    return content;
  }
}

export function sumOf(file: string): string | undefined {
  return fs.existsSync(file) ? hash("sha256", fs.readFileSync(file)) : undefined;
}
