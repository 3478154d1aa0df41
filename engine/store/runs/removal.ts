import fs from "node:fs/promises";
import path from "node:path";
import { messageOf } from "../../flow/errors.ts";
import {
  attemptFolders,
  isRealFolder,
  MARK_FILE,
  scratchFolders,
  type ScratchFolder,
} from "../../flow/scratch-folders.ts";
import { claimRun } from "./owner.ts";
import { discardIndex, runIndexFolder } from "./index-folder.ts";
import { workspaceOfRun } from "./workspace.ts";

const MAX_AT_ONCE = 64;

/** Refused while the run has an owner. Gives a sentence for each scratch folder that stays. */
export async function removeRun(dir: string): Promise<string[]> {
  const doomed = path.join(path.dirname(dir), `.deleted-${path.basename(dir)}`);
  const left: string[] = [];
  const claim = claimRun(dir);
  try {
    // These go first: once the run is gone, nothing leads to them.
    for (const scratch of scratchFolders(dir)) {
      const reason = await removeScratch(scratch).catch(messageOf);
      if (reason !== undefined) left.push(`${scratch.folder} stays: ${reason}.`);
    }
    // Renamed, so that no reader meets half a run.
    await removeTree(doomed);
    await fs.rename(dir, doomed);
  } finally {
    claim.release();
  }
  discardIndex(runIndexFolder(workspaceOfRun(dir), path.basename(dir)));
  await removeTree(doomed);
  return left;
}

/** Removes some of a run's attempts' folders. Refused while the run has an owner. */
export async function removeFolders(dir: string, folders: string[]): Promise<void> {
  const claim = claimRun(dir);
  try {
    await removeTrees(folders);
  } finally {
    claim.release();
  }
}

/** Gives the reason if it stays. */
async function removeScratch({ folder, own, maker }: ScratchFolder): Promise<string | undefined> {
  if (maker === undefined) return "it has no mark that says which run made it";
  if (!own) return `it was made by the run in ${maker}, of which this one is a copy`;
  await removeTrees(attemptFolders(folder).map((attempt) => attempt.folder));
  await fs.rm(path.join(folder, MARK_FILE));
  if ((await fs.readdir(folder)).length > 0) return "it holds files that Flowscope did not make";
  await fs.rmdir(folder);
  return undefined;
}

async function removeTrees(folders: string[]): Promise<void> {
  for (let from = 0; from < folders.length; from += MAX_AT_ONCE)
    await Promise.all(folders.slice(from, from + MAX_AT_ONCE).map(removeTree));
}

/** Links are removed, and never followed. */
async function removeTree(folder: string): Promise<void> {
  const remove = (): Promise<void> => fs.rm(folder, { recursive: true, force: true });
  await remove().catch(() => makeWritable(folder).then(remove));
}

/** A task may have made its folders read-only. Files keep their modes, which they may share with file values. */
async function makeWritable(folder: string): Promise<void> {
  if (!isRealFolder(folder)) return;
  // The first removal may still be at work here, and the second says what is really in the way.
  await fs.chmod(folder, 0o700).catch(() => {});
  for (const name of await fs.readdir(folder).catch(() => [])) await makeWritable(path.join(folder, name));
}
