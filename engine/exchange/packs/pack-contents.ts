// What of a run goes into a pack, and under which names.
import fs from "node:fs";
import path from "node:path";
import { scratchFolders } from "../../flow/scratch-folders.ts";
import { notedFolders, WORK_DIRS_FILE } from "../../flow/work-dirs-note.ts";
import { DiskFiles } from "../../store/journal/disk-files.ts";
import { journalPath } from "../../store/journal/journal-file.ts";
import { RunRecord } from "../../store/runs/run-record.ts";
import { isDraft } from "../../system/publish.ts";
import { filesOfRecord } from "../../views/files/all-outputs.ts";
import { mayBeLink } from "./pack-rules.ts";
import { isLocal } from "./unpack.ts";

export interface Content {
  /** In the pack. */
  name: string;
  location: string;
  stats: fs.Stats;
  /** For a link, where it leads in the pack, from its own folder. */
  target?: string;
}

/** Each folder comes before what it holds. `leftOut` hears of all that a pack cannot carry. */
export async function* contentsOfRun(dir: string, leftOut: (note: string) => void): AsyncGenerator<Content> {
  const id = path.basename(dir);
  const real = fs.realpathSync(dir);
  /** By their real paths, the names in the pack of the run's folder and of its attempts' folders elsewhere. */
  const roots = new Map([[real, id]]);
  for (const [name, location] of await foldersElsewhere(dir, leftOut))
    roots.set(location, `${id}/tasks/${name}`);

  function* walk(location: string, name: string): Generator<Content> {
    const stats = fs.lstatSync(location);
    if (stats.isSymbolicLink()) {
      const target = mayBeLink(name) ? packedName(location, roots) : undefined;
      if (target === undefined)
        return leftOut(`${location} is left out: it is a link to no file of the run.`);
      return yield {
        name,
        location,
        stats,
        target: path.posix.relative(path.posix.dirname(name), target) || ".",
      };
    }
    if (!stats.isFile() && !stats.isDirectory())
      return leftOut(`${location} is left out: it is a pipe, a socket or a device.`);
    yield { name, location, stats };
    for (const bytes of stats.isDirectory() ? fs.readdirSync(location, "buffer") : []) {
      const child = bytes.toString();
      const [inner, innerName] = [path.join(location, child), `${name}/${child}`];
      if (isDraft(child) || isLocal(innerName.slice(id.length + 1))) continue;
      // The `tar` package cuts a long name at a line's end.
      if (bytes.equals(Buffer.from(child)) && !child.includes("\n")) yield* walk(inner, innerName);
      else leftOut(`${JSON.stringify(inner)} is left out: its name is not one line of UTF-8.`);
    }
  }
  for (const [location, name] of roots) yield* walk(location, name);
}

/** The attempts' folders that the run shows from a scratch disk or from its parents, by `UID.N`. */
async function foldersElsewhere(dir: string, leftOut: (note: string) => void): Promise<[string, string][]> {
  const record = new RunRecord(dir);
  const { id, fork } = record.run;
  if (fork && !fs.existsSync(journalPath(path.join(path.dirname(dir), path.basename(fork.parent)))))
    leftOut(
      `The parent of run ${id} is not here, so the pack may lack the folders of attempts made before the fork.`,
    );
  const seen = scratchFolders(dir).map(({ folder }) => folder);
  const note = new DiskFiles(dir).confined().read(WORK_DIRS_FILE)?.toString() ?? "";
  for (const folder of notedFolders(note, id).map(([name, workDir]) => path.join(workDir, name)))
    if (!seen.includes(folder)) leftOut(`${folder} is left out: it is gone, or this host does not have it.`);

  const files = filesOfRecord(record);
  const found: [string, string][] = [];
  for (const name of await files.attemptsWithFolders()) {
    const folder = fs.existsSync(path.join(dir, "tasks", name))
      ? undefined
      : await files.stat(`tasks/${name}`);
    if (folder) found.push([name, fs.realpathSync(folder.location)]);
  }
  return found;
}

function packedName(link: string, roots: Map<string, string>): string | undefined {
  if (!fs.existsSync(link)) return undefined;
  const target = fs.realpathSync(link);
  for (let folder = target; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const root = roots.get(folder);
    if (root !== undefined) return path.posix.join(root, path.relative(folder, target));
  }
  return undefined;
}
