import fs from "node:fs";
import path from "node:path";
import type { ReadEntry } from "tar";
import { WORK_DIRS_FILE } from "../../flow/work-dirs-note.ts";
import { mayShare, type PackEntry } from "./pack-rules.ts";
import { readPack, type PackSource } from "./read-pack.ts";

/** What ties a run to the place where it was: its scratch folders, its Slurm jobs, and commands for its owner. */
export function isLocal(inside: string): boolean {
  return [WORK_DIRS_FILE, "slurm/home", "commands"].some((name) =>
    `${inside}/`.toLowerCase().startsWith(`${name}/`),
  );
}

/** Writes a pack's runs into an empty folder, and gives their ids. Only the user can read them. */
export async function unpack(source: PackSource, folder: string, signal?: AbortSignal): Promise<string[]> {
  const links: [target: string, link: string][] = [];
  let open: number | undefined;
  const write = (name: string, content: ReadEntry): void => {
    const mode = mayShare(name) ? ((content.mode ?? 0o600) & 0o700) | 0o400 : 0o600;
    const descriptor = fs.openSync(path.join(folder, name), "wx", mode);
    open = descriptor;
    // Owners' numbers must go on, since they name the folders of code. An empty file is an owner that has let go.
    if (!/^[^/]+\/owners\//i.test(name))
      content.on("data", (chunk: Buffer) => fs.writeFileSync(descriptor, chunk));
    content.on("end", () => {
      const { mtime } = content;
      if (mtime && Number.isFinite(mtime.getTime())) fs.futimesSync(descriptor, mtime, mtime);
      open = undefined;
      fs.closeSync(descriptor);
    });
  };
  const take = ({ path: name, type, linkpath = "" }: PackEntry, content: ReadEntry): void => {
    const inside = name.split("/").slice(1).join("/");
    if (isLocal(inside)) return;
    const file = path.join(folder, name);
    fs.mkdirSync(type === "Directory" ? file : path.dirname(file), { recursive: true, mode: 0o700 });
    if (type === "File") write(name, content);
    if (type === "Link") fs.linkSync(path.join(folder, linkpath), file);
    if (type === "SymbolicLink") links.push([linkpath, file]);
  };
  try {
    const { ids } = await readPack(source, take, signal);
    // Last, so that nothing is written through one, also on a disk that takes two spellings for one name.
    for (const [target, link] of links) fs.symlinkSync(target, link);
    return [...ids];
  } finally {
    if (open !== undefined) fs.closeSync(open);
  }
}
