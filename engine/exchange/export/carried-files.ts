// Which of a run's own files an exported page carries. The others go along by name and size, so that it can list them.
import path from "node:path";
import { RunRecord } from "../../store/runs/run-record.ts";
import { allOutputs } from "../../views/files/all-outputs.ts";
import type { FoundFile } from "../../views/files/run-files.ts";

export const MAX_FILE_BYTES = 5e6;
const MAX_CARRIED_BYTES = 25e6;
const MAX_LISTED = 50_000;

export interface CarriedFile {
  /** From the run's folder. */
  path: string;
  size: number;
  /** Empty if it is left out. */
  bytes: Buffer;
}

/** File values come first, then the folders of attempts that failed, then the other folders. */
export async function carriedFiles(dir: string): Promise<CarriedFile[]> {
  const { files, outputs } = await allOutputs(new RunRecord(dir));
  const failed = outputs.filter(({ work, execution }) =>
    work?.history.some((attempt) => attempt.execution === execution && attempt.state === "failed"),
  );
  const values = outputs.filter(({ execution }) => execution === null);
  const roots = new Set(
    [...values, ...failed, ...outputs].filter(({ kind }) => kind !== "printed").map(({ path }) => path),
  );
  const carried: CarriedFile[] = [];
  let left = MAX_CARRIED_BYTES;
  for (const root of roots) {
    const start = await files.stat(root);
    for await (const file of start ? files.walk(start) : []) {
      if (file.kind !== "file") continue;
      if (carried.length === MAX_LISTED) return carried;
      const fits = file.size <= Math.min(MAX_FILE_BYTES, left) && !isPrivate(file);
      const bytes = fits ? await (await files.open(file.path)).read(0, file.size) : Buffer.alloc(0);
      carried.push({ path: file.path, size: fits ? bytes.length : file.size, bytes });
      left -= bytes.length;
    }
  }
  return carried;
}

/** Hidden files are where keys are kept, and VASP's licence forbids passing on a POTCAR. */
function isPrivate(file: FoundFile): boolean {
  return file.path.includes("/.") || /\.env$|^POTCAR/.test(path.posix.basename(file.path));
}
