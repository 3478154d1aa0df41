// Where a workspace's index is kept. That is on the local disk, since SQLite is unsafe on a cluster's file system.
import { hash, randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { InputError } from "../../system/input-error.ts";
import { publish } from "../../system/publish.ts";

/** Holds the workspace's path, so that the index of one that is gone can be found. */
const WORKSPACE_FILE = "workspace";
const DISCARDED = ".discarded-";

function root(): string {
  return path.join(os.tmpdir(), `flowscope-index-${process.getuid?.() ?? "user"}`);
}

export function indexFolder(workspace: string): string {
  return path.join(root(), hash("sha256", workspace).slice(0, 24));
}

export function runIndexFolder(workspace: string, id: string): string {
  return path.join(indexFolder(workspace), "runs", id);
}

/** Makes a folder inside the workspace's index. */
export function makeIndexFolder(workspace: string, folder: string): void {
  fs.mkdirSync(root(), { recursive: true, mode: 0o700 });
  if (!isOwn(root()))
    throw new InputError(`${root()} is not a folder of your own. Set TMPDIR to a local folder that is.`);
  fs.mkdirSync(folder, { recursive: true });
  const file = path.join(indexFolder(workspace), WORKSPACE_FILE);
  if (!fs.existsSync(file)) fs.writeFileSync(file, workspace);
}

/** A map that `saveEntries` has left in the index, and an empty one if that is absent or damaged. */
export function loadEntries<Value>(file: string): Map<string, Value> {
  try {
    return new Map(isOwn() ? (JSON.parse(fs.readFileSync(file, "utf8")) as [string, Value][]) : []);
  } catch {
    return new Map();
  }
}

export function saveEntries<Value>(
  workspace: string,
  file: string,
  entries: (readonly [string, Value])[],
): void {
  try {
    makeIndexFolder(workspace, path.dirname(file));
    publish(file, JSON.stringify(entries));
  } catch {
    // The next reader works them out again. Opening a run says what is wrong with the folder.
  }
}

/** Renamed first, so that another host never meets half of it. What cannot be removed is only a stale cache. */
export function discardIndex(folder: string): void {
  const discarded = path.join(root(), `${DISCARDED}${randomUUID()}`);
  try {
    if (!isOwn(root())) return;
    fs.renameSync(folder, discarded);
    fs.rmSync(discarded, { recursive: true, force: true });
  } catch {
    // It was not there, or another host has just discarded it.
  }
}

/** The names in a folder of the index, which need not exist. */
export function namesIn(folder: string): string[] {
  return isOwn(root()) && fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}

/** The indexes of workspaces that are gone, and what a killed host had begun to discard. */
export function abandonedIndexes(): string[] {
  const isAbandoned = (folder: string): boolean => {
    const file = path.join(folder, WORKSPACE_FILE);
    const workspace = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
    return path.basename(folder).startsWith(DISCARDED) || (workspace !== "" && !fs.existsSync(workspace));
  };
  return namesIn(root())
    .map((name) => path.join(root(), name))
    .filter(isAbandoned);
}

/** The temporary folder is shared, and an index holds what a run's private folder does. */
export function isOwn(folder = root()): boolean {
  const found = fs.lstatSync(folder, { throwIfNoEntry: false });
  return found?.isDirectory() === true && found.uid === (process.getuid?.() ?? found.uid);
}
