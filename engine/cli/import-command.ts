import { importPath } from "../exchange/imports/import-any.ts";
import { InputError } from "../system/input-error.ts";
import { stoppable } from "./stoppable.ts";
import { print, printJson, say } from "./terminal.ts";

export async function importRuns(workspace: string, file: string, json = false): Promise<void> {
  try {
    const { runs, notes, packed } = await importPath(workspace, file, stoppable);
    notes.forEach(say);
    const known = packed ? "is here already, and is left as it is" : "has all of this already";
    for (const { id, added } of runs) {
      if (json) printJson({ id });
      else print(added > 0 ? `Imported run ${id}.` : `Run ${id} ${known}.`);
    }
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new InputError(`${file} cannot be imported (${message}).`) : error;
  }
}
