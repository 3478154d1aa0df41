// Runs as folders in a workspace: finding them, owning them, and sending them commands.
//
// All of it goes through files, and needs no event or lock from the file system, so it works between a cluster's hosts.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { InputError } from "../../system/input-error.ts";
import { journalPath } from "../journal/journal-file.ts";

const RUN_ID = /^[^./\\][^/\\]*$/;

/** The workspace as a real, absolute path. */
export function resolveWorkspace(folder: string): string {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`The workspace ${path.resolve(folder)} is not a folder. Name one that exists.`);
  }
  return fs.realpathSync(folder);
}

export function runsDir(workspace: string): string {
  return path.join(workspace, ".flowscope", "runs");
}

/** A run's id is the name of its folder. */
export function runDir(workspace: string, id: string): string {
  if (!RUN_ID.test(id)) throw new InputError(`"${id}" is not a run's id.`);
  return path.join(runsDir(workspace), id);
}

export function workspaceOfRun(dir: string): string {
  return path.resolve(dir, "../../..");
}

/** A folder becomes a run with the first line of its journal. */
export function runIds(workspace: string): string[] {
  if (!fs.existsSync(runsDir(workspace))) return [];
  return fs.readdirSync(runsDir(workspace), { withFileTypes: true }).flatMap((entry) => {
    if (!RUN_ID.test(entry.name) || entry.isFile()) return [];
    try {
      const journal = fs.statSync(journalPath(runDir(workspace, entry.name)), { throwIfNoEntry: false });
      return journal?.size ? [entry.name] : [];
    } catch {
      // Another user's, perhaps. Whoever reads it will say why that fails, and it must hide no other.
      return [entry.name];
    }
  });
}

export function createRunDir(workspace: string, id = randomBytes(5).toString("hex")): string {
  const dir = runDir(workspace, id);
  try {
    makePrivateFolder(workspace, dir);
  } catch (error) {
    const reason = (error as Error).message;
    throw new InputError(
      `Runs cannot be kept in ${workspace} (${reason}). Choose a workspace that you can write to.`,
    );
  }
  return dir;
}

/** Makes a folder under `home`'s `.flowscope`, which git is told to ignore. */
export function makePrivateFolder(home: string, folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    // One that is there may have the user's edits, or be a link to any file of theirs.
    fs.writeFileSync(path.join(home, ".flowscope", ".gitignore"), "*\n", { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
