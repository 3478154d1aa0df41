import fs from "node:fs";
import path from "node:path";

/** For a file that two runs share. A run's folder can be a link to another disk. */
export function linkOrCopy(from: string, to: string): void {
  if (fs.statSync(from).dev === fs.statSync(path.dirname(to)).dev) fs.linkSync(from, to);
  else fs.copyFileSync(from, to);
}
