// Whether what was read from a journal earlier still holds.
import { hash } from "node:crypto";
import fs from "node:fs";
import { readRange } from "../../system/read-range.ts";
import { journalPath } from "../journal/journal-file.ts";
import type { RunRow } from "../projection/rows.ts";

const SAMPLE_BYTES = 4096;

export type JournalState = Pick<fs.Stats, "ino" | "size" | "mtimeMs" | "birthtimeMs">;

/** A journal as it was when it had been read up to `offset`. */
export interface JournalMark extends JournalState {
  offset: number;
  /** Of its first bytes, and of those before `offset`. */
  digest: string;
}

export function journalState(dir: string): JournalState {
  const { ino, size, mtimeMs, birthtimeMs } = fs.statSync(journalPath(dir));
  return { ino, size, mtimeMs, birthtimeMs };
}

export function isUntouched(before: JournalState | undefined, now: JournalState): boolean {
  return now.ino === before?.ino && now.size === before.size && now.mtimeMs === before.mtimeMs;
}

export function markOf(dir: string, state: JournalState, offset: number): JournalMark {
  const length = Math.min(offset, SAMPLE_BYTES);
  const samples = [0, offset - length].map((from) => readRange(journalPath(dir), from, length));
  return { ...state, offset, digest: hash("sha256", Buffer.concat(samples)) };
}

/** False for a journal that has only grown. `run` is as it was at the mark. */
export function isReplaced(
  dir: string,
  mark: JournalMark,
  now: JournalState,
  run: RunRow | undefined,
): boolean {
  if (now.ino !== mark.ino || now.size < mark.offset) return true;
  // A received trace's journal is replaced again and again, and a file system reuses its inodes.
  if (run?.imported && now.birthtimeMs !== mark.birthtimeMs) return true;
  // Of a live run's, the time can be seen to change a moment before the size does.
  if (run?.finished !== null && now.size === mark.size && now.mtimeMs !== mark.mtimeMs) return true;
  return markOf(dir, now, mark.offset).digest !== mark.digest;
}

/** A workspace can come from anyone. Only the folder that holds all its runs may lie elsewhere. */
export function refuseLinks(dir: string): void {
  if (![dir, journalPath(dir)].some((file) => fs.lstatSync(file).isSymbolicLink())) return;
  throw new Error(
    `${dir} or its journal is a link, which is not followed. Copy the run's folder there instead.`,
  );
}
