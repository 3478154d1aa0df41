import { execFile } from "node:child_process";
import os from "node:os";
import path from "node:path";
import { packageVersion } from "../system/installation.ts";
import type { Provenance } from "../store/journal/records.ts";

/** Null outside a repository, and where there is no git. */
export function gitCommit(folder: string): Promise<string | null> {
  return new Promise((resolve) => {
    execFile("git", ["rev-parse", "HEAD"], { cwd: folder }, (error, stdout) =>
      resolve(error ? null : stdout.trim()),
    );
  });
}

export function provenance(
  workspace: string,
  sources: Map<string, string>,
  commit: string | null,
): Provenance {
  return {
    host: os.hostname(),
    pid: process.pid,
    versions: { flowscope: packageVersion(), node: process.versions.node },
    gitCommit: commit,
    sources: Object.fromEntries([...sources].map(([file, sum]) => [path.relative(workspace, file), sum])),
  };
}
