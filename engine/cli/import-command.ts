import fs from "node:fs";
import { importFile } from "../exchange/imports/import-file.ts";
import { checkFileSize } from "../exchange/imports/limits.ts";
import { InputError } from "../system/input-error.ts";
import { print, printJson, say } from "./terminal.ts";

export function importRuns(workspace: string, file: string, json = false): void {
  try {
    checkFileSize(file, fs.statSync(file).size);
    const { runs, notes } = importFile(workspace, file, fs.readFileSync(file));
    notes.forEach(say);
    for (const { id, added } of runs) {
      if (json) printJson({ id });
      else print(added > 0 ? `Imported run ${id}.` : `Run ${id} has all of this already.`);
    }
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new InputError(`${file} cannot be imported (${message}).`) : error;
  }
}
