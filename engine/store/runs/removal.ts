import fs from "node:fs";
import path from "node:path";
import { claimRun } from "./owner.ts";
import { discardIndex, runIndexFolder } from "./index-folder.ts";
import { workspaceOfRun } from "./workspace.ts";

/** Refused while the run has an owner. */
export function removeRun(dir: string): void {
  const claim = claimRun(dir);
  // Renamed first, so that no reader meets half a run.
  const doomed = path.join(path.dirname(dir), `.deleted-${path.basename(dir)}`);
  fs.rmSync(doomed, { recursive: true, force: true });
  fs.renameSync(dir, doomed);
  claim.release();
  discardIndex(runIndexFolder(workspaceOfRun(dir), path.basename(dir)));
  fs.rmSync(doomed, { recursive: true, force: true });
}
