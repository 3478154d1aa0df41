import fs from "node:fs";
import { messageOf } from "../../../flow/errors.ts";
import { InputError } from "../../../system/input-error.ts";

/** A file of the run's that is there, or may be, and says nothing. Its job must not be taken for one that is gone. */
export class UnreadableFile extends InputError {
  constructor(file: string, cause: unknown, fix: string) {
    super(`${file} cannot be read: ${messageOf(cause).replace(/\.$/, "")}. ${fix}`, { cause });
  }
}

export function isAbsence(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === "ENOENT";
}

/** Undefined only for a file that is not there. Every other failure, `parse`'s too, names the file and the `fix`. */
export function readIfPresent<T>(file: string, parse: (bytes: Buffer) => T, fix: string): T | undefined {
  try {
    return parse(fs.readFileSync(file));
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw new UnreadableFile(file, error, fix);
  }
}

/** Empty for a folder that is not there. */
export function listIfPresent(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (error) {
    if (isAbsence(error)) return [];
    throw new UnreadableFile(folder, error, "Make the folder readable, and try again.");
  }
}
