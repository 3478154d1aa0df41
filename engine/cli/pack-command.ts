import fs from "node:fs";
import path from "node:path";
import { jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { writePack } from "../exchange/packs/write-pack.ts";
import { readFoundKeys } from "../store/journal/found-keys.ts";
import { findRun } from "../store/runs/catalogue.ts";
import { refuseIfOwned } from "../store/runs/owner.ts";
import { InputError, isInputError } from "../system/input-error.ts";
import { sizeText } from "../system/size-text.ts";
import { counted } from "../system/counted.ts";
import { stoppable } from "./stoppable.ts";
import { print, say } from "./terminal.ts";

const MAX_NOTES = 20;

export async function pack(workspace: string, names: string[], output: string): Promise<void> {
  const dirs = [...new Set(names.map((name) => findRun(workspace, name)))];
  for (const dir of dirs) {
    refuseIfOwned(dir);
    if (jobsLeft(dir).length > 0)
      throw new InputError(
        `Run ${path.basename(dir)} has left jobs with Slurm. Resume it or cancel it first.`,
      );
  }
  // It may be the only copy of runs that have since been deleted.
  if (fs.existsSync(output))
    throw new InputError(`${output} is there already. Name a new file, or delete it.`);
  if (output.endsWith(path.sep) || !fs.existsSync(path.dirname(output)))
    throw new InputError(
      `${output} is not a file in a folder that exists. Make the folder, and name a file in it.`,
    );
  const notes = await stoppable((signal) => writePack(dirs, output, signal)).catch(
    (error: NodeJS.ErrnoException) => {
      if (!error.syscall && !isInputError(error)) throw error;
      throw new InputError(`${output} cannot be made: ${error.message.replace(/\.$/, "")}.`);
    },
  );
  notes.slice(0, MAX_NOTES).forEach(say);
  if (notes.length > MAX_NOTES) say(`… and ${notes.length - MAX_NOTES} more are left out.`);
  const keys = [...new Set(dirs.flatMap(readFoundKeys).map(([name]) => name))].join(", ");
  if (keys)
    say(`Warning: a pack is exact, and this one holds the value of ${keys}. An HTML export masks it.`);
  print(`Packed ${counted(dirs.length, "run")} into ${output} (${sizeText(fs.statSync(output).size)}).`);
}
