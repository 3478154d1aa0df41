import { hash } from "node:crypto";
import path from "node:path";

/** Where a run keeps something made from a user's file. python/flowscope/_worker/kept_sources.py has the same names. */
export function codePath(codeDir: string, file: string, ending: string): string {
  return path.join(codeDir, `${path.parse(file).name}-${hash("sha256", file).slice(0, 8)}${ending}`);
}

/** The run's copy of the file's own text. */
export function sourceCopy(codeDir: string, file: string): string {
  return codePath(codeDir, file, `.source${path.extname(file)}`);
}
