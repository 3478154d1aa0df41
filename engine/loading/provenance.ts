import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { packageVersion } from "../system/installation.ts";
import { userJson } from "../system/user-text.ts";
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
  packageFolders: Iterable<string> = [],
): Provenance {
  const packages = [...packageFolders].sort().flatMap(versionIn);
  return {
    host: os.hostname(),
    pid: process.pid,
    versions: { flowscope: packageVersion(), node: process.versions.node },
    packages: packages.length > 0 ? Object.fromEntries(packages) : undefined,
    gitCommit: commit,
    sources: Object.fromEntries([...sources].map(([file, sum]) => [path.relative(workspace, file), sum])),
  };
}

function versionIn(folder: string): [name: string, version: string][] {
  const manifest = path.join(folder, "package.json");
  if (!fs.existsSync(manifest)) return [];
  const { name, version } = userJson(fs.readFileSync(manifest), manifest) as Record<string, unknown>;
  return typeof name === "string" && typeof version === "string" ? [[name, version]] : [];
}
