import path from "node:path";
import { isRealFolder } from "../flow/scratch-folders.ts";
import { deleteRuns } from "../running/delete.ts";
import { findRun, listRuns } from "../store/runs/catalogue.ts";
import { cancelledJobsText, forkNotices, hasFolders } from "./housekeeping-text.ts";
import { say } from "./terminal.ts";

/** Every name is looked up first, so a mistake in one deletes none. */
export async function deleteNamed(workspace: string, names: string[]): Promise<void> {
  const dirs = names.map((name) => findRun(workspace, name));
  const idsOf = (some: string[]): string[] => some.map((dir) => path.basename(dir));
  const emptied = idsOf(dirs.filter(isRealFolder).filter(hasFolders));
  const notices = emptied.length > 0 ? forkNotices(listRuns(workspace), emptied, idsOf(dirs)) : [];
  await deleteRuns(dirs, ({ id, jobs, left }) => {
    if (jobs > 0) say(cancelledJobsText(jobs));
    [`Run ${id} is deleted.`, ...left].forEach(say);
  });
  notices.forEach(say);
}
