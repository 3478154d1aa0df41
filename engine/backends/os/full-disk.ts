/**
 * A program that meets a full disk often says only "exited with code 1". So the disks are looked at when an attempt
 * fails, and a full one is named in its error, with the code by which a resume knows to run it again.
 */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

type Code = "ENOSPC" | "EDQUOT";

/** With less than this left, a write has very likely just been refused. */
const MIN_FREE_BYTES = 1 << 20;
/** More than a file system keeps inside an inode. */
const PROBE_BYTES = 4096;
const SAID: Record<Code, RegExp> = {
  ENOSPC: /no space left on device/i,
  EDQUOT: /disk quota exceeded/i,
};
const ADVICE = "Make room, then resume.";

/** Gives `thrown`, which keeps its class and fields. If a disk is to blame, its message and its causes say so. */
export function blameFullDisk(thrown: unknown, folders: string[]): unknown {
  const error = thrown instanceof Error && typeof thrown.message === "string" ? thrown : undefined;
  // A failure that has come up from a nested task has been looked at.
  if (error?.message.includes(ADVICE)) return thrown;
  const disk = findFull(folders, (folder) => isLow(folder) ?? refusal(folder)) ?? reported(error);
  if (!disk) return thrown;
  if (!error || !canAmend(error))
    return Object.assign(disk, {
      message: `${error?.message ?? describeThrown(thrown)}\n${disk.message}`,
      cause: thrown,
    });
  if (error.cause !== undefined) disk.cause = error.cause;
  const { message, stack } = error;
  const amended = `${message}\n${disk.message}`;
  const fields = { message: amended, stack: stack?.replace(message, () => amended), cause: disk };
  for (const [key, value] of Object.entries(fields))
    Object.defineProperty(error, key, { value, writable: true, configurable: true });
  return error;
}

/** A disk under these folders that takes not one more block. */
export function exhaustedDisk(folders: string[]): Error | undefined {
  return findFull(folders, (folder) => isLow(folder) && refusal(folder));
}

function findFull(folders: string[], examine: (folder: string) => Code | undefined): Error | undefined {
  for (const folder of folders) {
    const code = examine(nearestExisting(folder));
    if (code) return diskError(code, `The disk that holds ${folder}`);
  }
  return undefined;
}

/** For a disk that is not ours, or that has room again since the program removed what it had written. */
function reported(error: NodeJS.ErrnoException | undefined): Error | undefined {
  if (!error) return undefined;
  const code =
    codeOf(error) === "EDQUOT"
      ? "EDQUOT"
      : (["ENOSPC", "EDQUOT"] as const).find((one) => SAID[one].test(error.message));
  return code && diskError(code, "A disk that it wrote to");
}

function diskError(code: Code, subject: string): Error {
  const message = `${subject} is ${code === "ENOSPC" ? "full" : "over your quota"}. ${ADVICE}`;
  return Object.assign(new Error(message), { code });
}

function isLow(folder: string): Code | undefined {
  try {
    const { blocks, bavail, bfree, bsize } = fs.statfsSync(folder);
    const free = process.getuid?.() === 0 ? bfree : bavail;
    // Some file systems in user space report no sizes at all.
    return blocks > 0 && free * bsize < MIN_FREE_BYTES ? "ENOSPC" : undefined;
  } catch {
    return undefined;
  }
}

/** Only a write shows a quota, or a lack of inodes. */
function refusal(folder: string): Code | undefined {
  const probe = path.join(folder, `.${crypto.randomUUID()}.probe`);
  try {
    try {
      fs.writeFileSync(probe, Buffer.alloc(PROBE_BYTES, 1));
    } finally {
      fs.rmSync(probe, { force: true });
    }
    return undefined;
  } catch (error) {
    return codeOf(error as NodeJS.ErrnoException);
  }
}

/** Node has no name for a quota's error, and gives only its number. */
function codeOf({ code, errno }: NodeJS.ErrnoException): Code | undefined {
  if (code === "ENOSPC" || code === "EDQUOT") return code;
  return errno === -os.constants.errno.EDQUOT ? "EDQUOT" : undefined;
}

function nearestExisting(folder: string): string {
  const parent = path.dirname(folder);
  return parent === folder || fs.existsSync(folder) ? folder : nearestExisting(parent);
}

function canAmend(error: Error): boolean {
  return (
    Object.isExtensible(error) &&
    Object.values(Object.getOwnPropertyDescriptors(error)).every(({ configurable }) => configurable)
  );
}

function describeThrown(thrown: unknown): string {
  return typeof thrown === "string" ? thrown : "The task failed.";
}
