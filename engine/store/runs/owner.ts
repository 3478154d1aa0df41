import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Fence, latestOwnerNumber, ownerFile, readOwner, type RunOwner } from "../../system/fence.ts";
import { InputError } from "../../system/input-error.ts";
import { journalPath } from "../journal/journal-file.ts";
import { publishWith } from "../../system/publish.ts";
import { HEARTBEAT_MS, isAlive, isHeardFrom, thisThread } from "./liveness.ts";

export interface Claim {
  /** 1 for the run's first owner, 2 for its first resume. */
  number: number;
  fence: Fence;
  release(): void;
}

/** The process that is running the run now, if there is one. */
export function liveOwner(runDir: string): RunOwner | undefined {
  const owner = readOwner(runDir, latestOwnerNumber(runDir));
  if (!owner) return undefined;
  if (owner.host !== os.hostname()) return isHeardFrom(owner) ? owner : undefined;
  return owner.folder === fs.statSync(runDir).ino && isAlive(owner) ? owner : undefined;
}

export function refuseIfOwned(runDir: string): void {
  const owner = liveOwner(runDir);
  if (!owner) return;
  throw new InputError(
    `Run ${path.basename(runDir)} is owned by process ${owner.pid} on ${owner.host}. Wait for it, or cancel it first.`,
  );
}

/** Each owner creates the next numbered file, which only one can do: there is no stale lock to break. */
export function claimRun(runDir: string): Claim {
  fs.mkdirSync(path.join(runDir, "owners"), { recursive: true });
  for (;;) {
    const number = latestOwnerNumber(runDir) + 1;
    refuseIfOwned(runDir);
    const file = ownerFile(runDir, number);
    const owner = self(runDir);
    if (!createWhole(file, JSON.stringify(owner))) continue;
    // What was asked of an earlier owner is not meant for this one. What is asked from now on waits until it listens.
    fs.rmSync(commandsDir(runDir), { recursive: true, force: true });
    const fence = new Fence(runDir, number);
    const earlier = readOwner(runDir, number - 1);
    if (earlier && (earlier.host !== owner.host || !earlier.thread)) detachJournal(runDir, fence);
    const beat = setInterval(() => fence.replaced || renew(file, owner), HEARTBEAT_MS).unref();
    return {
      number,
      fence,
      release() {
        clearInterval(beat);
        if (!fence.replaced && fs.existsSync(file)) fs.truncateSync(file);
      },
    };
  }
}

export function commandsDir(runDir: string): string {
  return path.join(runDir, "commands");
}

function createWhole(file: string, text: string): boolean {
  const draft = `${file}.${crypto.randomUUID()}`;
  fs.writeFileSync(draft, text);
  try {
    fs.linkSync(draft, file);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    fs.rmSync(draft);
  }
}

/** In place and at the same length, so that a reader never finds it empty and a full disk does not matter. */
function renew(file: string, owner: RunOwner): void {
  try {
    fs.writeFileSync(file, JSON.stringify({ ...owner, heartbeat: Date.now() }), { flag: "r+" });
  } catch {
    // A folder that is gone or read-only stops the run at its next record, with the cause.
  }
}

/**
 * An owner that is only silent may have been frozen between asking its fence and writing. It holds the journal open,
 * so once a copy has taken the journal's place, that write lands in a file which nobody reads.
 */
function detachJournal(runDir: string, fence: Fence): void {
  const journal = journalPath(runDir);
  try {
    publishWith(journal, (draft) => {
      fs.copyFileSync(journal, draft, fs.constants.COPYFILE_FICLONE);
      const descriptor = fs.openSync(draft, "r+");
      try {
        fs.fdatasyncSync(descriptor);
      } finally {
        fs.closeSync(descriptor);
      }
      if (fence.replaced) throw fence.error();
    });
  } catch {
    // With no journal, or no room for a copy, the old owner's fence is left to do it alone.
  }
}

function self(runDir: string): RunOwner {
  return {
    host: os.hostname(),
    pid: process.pid,
    thread: thisThread(),
    folder: fs.statSync(runDir).ino,
    heartbeat: Date.now(),
  };
}
