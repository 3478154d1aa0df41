import fs from "node:fs";
import path from "node:path";
import { InputError } from "../../system/input-error.ts";
import { publish } from "../../system/publish.ts";
import { DiskFiles } from "../journal/disk-files.ts";
import { Labels, LABELS_FILE, readLabels } from "../projection/labels.ts";

/** Only the given parts change, so that two windows do not undo each other. */
export function changeLabels(runDir: string, change: Partial<Labels>): void {
  if (!fs.existsSync(runDir)) throw new InputError(`Run ${path.basename(runDir)} is gone.`);
  const labels = Labels.parse({ ...readLabels(new DiskFiles(runDir)), ...change });
  publish(path.join(runDir, LABELS_FILE), `${JSON.stringify(labels, null, 2)}\n`);
}
