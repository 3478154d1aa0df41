import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { entryPath } from "../../system/installation.ts";
import { discardIndex, namesIn } from "../runs/index-folder.ts";

/** Another version of Flowscope may have the workspace open beside this one, so its index is not taken at once. */
const MAX_UNUSED_MS = 24 * 3600_000;

/** All the code that makes the index's rows is in that one file, so no change to it can be forgotten. */
export const INDEX_VERSION: string = hash("sha256", fs.readFileSync(entryPath("indexer"))).slice(0, 12);

/** `folder` has an entry for each version. */
export function discardOtherVersions(folder: string): void {
  for (const name of namesIn(folder)) {
    const other = path.join(folder, name);
    const { mtimeMs = Infinity } = fs.statSync(other, { throwIfNoEntry: false }) ?? {};
    if (name !== INDEX_VERSION && Date.now() - mtimeMs > MAX_UNUSED_MS) discardIndex(other);
  }
}
