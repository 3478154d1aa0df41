import { jsonLines } from "../system/json-lines.ts";

/** In a run's folder: a line of JSON for each folder that its starts have used in a `workDir`. */
export const WORK_DIRS_FILE = "work-dirs.jsonl";

/** A run's folder in a `workDir` has its id. A copy of the run, which has that id too, adds a number from 2. */
export function scratchName(id: string, copy: number): string {
  return copy === 1 ? id : `${id}-${copy}`;
}

export function noteLine(workDir: string, copy: number): string {
  return `${JSON.stringify(copy === 1 ? workDir : [workDir, copy])}\n`;
}

/** The latest first. The note can come from anyone, so it never gives the folder's name, and a bad line is passed over. */
export function notedFolders(note: string, id: string): [name: string, workDir: string][] {
  const lines = [...new Set(note.split("\n"))].flatMap(jsonLines).reverse();
  return lines.flatMap((line): [string, string][] => {
    const [workDir, copy = 1] = [line].flat();
    const fits = typeof workDir === "string" && !workDir.includes("\0") && Number.isInteger(copy);
    return fits ? [[scratchName(id, copy as number), workDir]] : [];
  });
}
