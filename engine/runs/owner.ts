import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { InputError } from "../input-error.ts";

const HEARTBEAT_MS = 2000;
/** Well above the minute for which a network file system may serve old attributes. */
const SILENCE_MS = 90_000;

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

export interface Claim {
  /** 1 for the run's first owner, 2 for its first resume. */
  number: number;
  release(): void;
}

/** The process that is running the run now, if there is one. */
export function liveOwner(runDir: string): RunOwner | undefined {
  const file = ownerFile(runDir, latestNumber(runDir));
  let owner: RunOwner;
  try {
    owner = JSON.parse(fs.readFileSync(file, "utf8")) as RunOwner;
  } catch {
    // No file, or the empty one that a release leaves.
    return undefined;
  }
  if (owner.host !== os.hostname()) return Date.now() - owner.heartbeat < SILENCE_MS ? owner : undefined;
  return owner.folder === fs.statSync(runDir).ino && isAlive(owner) ? owner : undefined;
}

/** Each owner creates the next numbered file, which only one can do: there is no stale lock to break. */
export function claimRun(runDir: string): Claim {
  fs.mkdirSync(path.join(runDir, "owners"), { recursive: true });
  for (;;) {
    const number = latestNumber(runDir) + 1;
    const rival = liveOwner(runDir);
    if (rival) {
      throw new InputError(
        `Run ${path.basename(runDir)} is owned by process ${rival.pid} on ${rival.host}. Wait for it, or cancel it first.`,
      );
    }
    const file = ownerFile(runDir, number);
    const owner = self(runDir);
    if (!createWhole(file, JSON.stringify(owner))) continue;
    // What was asked of an earlier owner is not meant for this one. What is asked from now on waits until it listens.
    fs.rmSync(commandsDir(runDir), { recursive: true, force: true });
    const beat = setInterval(() => renew(file, owner), HEARTBEAT_MS).unref();
    return {
      number,
      release() {
        clearInterval(beat);
        if (fs.existsSync(file)) fs.truncateSync(file);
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

function ownerFile(runDir: string, number: number): string {
  return path.join(runDir, "owners", String(number));
}

function latestNumber(runDir: string): number {
  let number = 0;
  while (fs.existsSync(ownerFile(runDir, number + 1))) number++;
  return number;
}

function self(runDir: string): RunOwner {
  const where = process.platform === "linux" ? `/proc/${fs.readlinkSync("/proc/thread-self")}` : undefined;
  const thread = where ? { path: where, started: startTime(where) ?? "" } : null;
  return {
    host: os.hostname(),
    pid: process.pid,
    thread,
    folder: fs.statSync(runDir).ino,
    heartbeat: Date.now(),
  };
}

function isAlive({ pid, thread }: RunOwner): boolean {
  if (thread) return startTime(thread.path) === thread.started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Nothing for a thread that is gone, or that has died and waits to be reaped. */
function startTime(procPath: string): string | undefined {
  try {
    const stat = fs.readFileSync(`${procPath}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
