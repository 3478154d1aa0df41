import fs from "node:fs";
import path from "node:path";
import { ownTaskRoots } from "../../flow/scratch-folders.ts";

const BLOCK_BYTES = 512;

export interface DiskUsage {
  /** As `du` counts: whole blocks, and a file with several names once. */
  bytes: number;
  /** What removing it all would free, which leaves out the files that also have a name elsewhere. */
  freed: number;
}

/** A run's own folder, and the scratch folders that it has made. */
export function foldersOfRun(dir: string): string[] {
  return [dir, ...ownTaskRoots(dir).filter((root) => path.dirname(root) !== dir)];
}

/** Links are not followed. What vanishes meanwhile, or may not be read, counts as nothing. */
export function diskUsage(folders: string[]): DiskUsage {
  const usage = { bytes: 0, freed: 0 };
  const namesSeen = new Map<string, number>();
  const pending = [...folders];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    try {
      const stats = fs.lstatSync(next);
      const bytes = stats.blocks * BLOCK_BYTES;
      const shared = stats.nlink > 1 && !stats.isDirectory();
      const inode = shared ? inodeOf(next, stats) : "";
      const names = (namesSeen.get(inode) ?? 0) + 1;
      if (shared) namesSeen.set(inode, names);
      if (names === 1) usage.bytes += bytes;
      if (!shared || names === stats.nlink) usage.freed += bytes;
      if (stats.isDirectory()) for (const name of fs.readdirSync(next)) pending.push(next + path.sep + name);
    } catch {
      continue;
    }
  }
  return usage;
}

/** The same for all names of one file. A cluster's file system has inodes too large for a number. */
export function inodeOf(file: string, { dev, ino }: fs.Stats): string {
  return `${dev} ${Number.isSafeInteger(ino) ? ino : fs.lstatSync(file, { bigint: true }).ino}`;
}
