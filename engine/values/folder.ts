// What a folder holds, as a value. python/flowscope/_folder.py must list and hash it the same way.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { isInside } from "../system/confine.ts";
import { measureFile, type Measure } from "./measure-file.ts";

export interface FolderEntry {
  /** From the folder's top, with `/` between its parts. A folder's ends in `/`. */
  name: string;
  /** Where a file's content is, after links. A folder has none. */
  source?: string;
}

/** Each folder comes before what it holds. A link stands for what it leads to, which must be in the folder too. */
export function listFolder(folder: string): FolderEntry[] {
  const top = fs.realpathSync.native(folder);
  const entries: FolderEntry[] = [];
  const refusal = (name: string, reason: string): Error =>
    new Error(`The folder ${folder} cannot be kept, since "${name}" in it ${reason}`);
  const visit = (real: string, prefix: string, above: string[]): void => {
    for (const bytes of fs.readdirSync(real, "buffer")) {
      const base = bytes.toString();
      const name = prefix + base;
      if (!bytes.equals(Buffer.from(base))) throw refusal(name, "has a name that is not UTF-8. Rename it.");
      const location = path.join(real, base);
      if (!fs.existsSync(location)) throw refusal(name, "is a link that leads nowhere. Remove the link.");
      const source = fs.realpathSync.native(location);
      if (!isInside(top, source)) {
        throw refusal(
          name,
          `is a link that leads outside it, to ${source}. Remove the link, or put a copy there.`,
        );
      }
      const stats = fs.statSync(source);
      if (stats.isFile()) {
        entries.push({ name, source });
        continue;
      }
      if (!stats.isDirectory()) throw refusal(name, "is neither a file nor a folder. Remove it.");
      if (above.includes(source))
        throw refusal(name, "is a link to a folder that holds it. Remove the link.");
      entries.push({ name: `${name}/` });
      visit(source, `${name}/`, [...above, source]);
    }
  };
  visit(top, "", [top]);
  return entries.sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
}

export function copyEntries(
  entries: FolderEntry[],
  target: string,
  copyFile: (source: string, target: string) => void,
): void {
  fs.mkdirSync(target, { recursive: true });
  for (const { name, source } of entries) {
    if (source === undefined) fs.mkdirSync(path.join(target, name), { recursive: true });
    else copyFile(source, path.join(target, name));
  }
}

/** docs/protocol.md gives the bytes that are hashed. */
export function measureEntries(entries: FolderEntry[]): Measure {
  const sum = createHash("sha256").update("folder\0");
  let size = 0;
  for (const { name, source } of entries) {
    const file = source === undefined ? { size: 0, hash: "" } : measureFile(source);
    sum.update(`${name}\0${file.hash}\0`);
    size += file.size;
  }
  return { size, hash: sum.digest("hex") };
}
