/**
 * An owner that was frozen may wake to find that another has taken its run. Whatever writes to the run's folder,
 * starts work or cancels jobs asks its fence first. Owners are numbered, so the test is whether the next file exists.
 */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { InputError } from "./input-error.ts";

/** An answer is trusted for this long, which is far less than the silence that lets another owner in. */
const FRESH_MS = 20;

export class Fence {
  private checkedAt = -Infinity;
  private lost = false;

  /** With no `owner` number there is no claim to lose. */
  constructor(
    private readonly runDir: string,
    readonly owner: number | undefined,
  ) {}

  /** That of this process's latest claim on the run, from any of its threads. */
  static of(runDir: string): Fence {
    for (let number = latestOwnerNumber(runDir); number > 0; number--) {
      const owner = readOwner(runDir, number);
      if (owner?.pid === process.pid && owner.host === os.hostname()) return new Fence(runDir, number);
    }
    return new Fence(runDir, undefined);
  }

  /** Cheap enough to ask for each task. */
  get replaced(): boolean {
    if (this.lost || this.owner === undefined) return this.lost;
    // The wall clock, since the monotonic one may stand still while the machine sleeps.
    const time = Date.now();
    if (Math.abs(time - this.checkedAt) < FRESH_MS) return false;
    this.checkedAt = time;
    this.lost = fs.existsSync(ownerFile(this.runDir, this.owner + 1));
    return this.lost;
  }

  error(): Error {
    const id = path.basename(this.runDir);
    const latest = readOwner(this.runDir, latestOwnerNumber(this.runDir));
    const who = latest ? `process ${latest.pid} on ${latest.host}` : "another process";
    return new Error(
      `Run ${id} was taken over by ${who} while this one gave no sign of life, so this one has stopped. To see the run: flowscope show ${id}`,
    );
  }
}

export interface RunOwner {
  host: string;
  pid: number;
  /** Where /proc exists: the owning thread and its start time, which a reused pid cannot match. */
  thread: { path: string; started: string } | null;
  /** The inode of the run's folder. A copy of the folder has another, and no owner. */
  folder: number;
  /** When it last gave a sign of life. The file's own time would be renewed by copying the folder. */
  heartbeat: number;
}

export function ownerFile(runDir: string, number: number): string {
  return path.join(runDir, "owners", String(number));
}

export function latestOwnerNumber(runDir: string): number {
  let number = 0;
  while (fs.statSync(ownerFile(runDir, number + 1), { throwIfNoEntry: false })) number++;
  return number;
}

export function readOwner(runDir: string, number: number): RunOwner | undefined {
  try {
    return JSON.parse(fs.readFileSync(ownerFile(runDir, number), "utf8")) as RunOwner;
  } catch (error) {
    // No file, the empty one that a release leaves, or what a power cut left. One that cannot be read may be a live owner's.
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new InputError(
      `${ownerFile(runDir, number)} cannot be read (${(error as Error).message}), so the run may be in progress. Make it readable.`,
    );
  }
}
