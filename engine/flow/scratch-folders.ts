// A run's folders in its backends' `workDir`s, and whose they are.
//
// The run's note says where to look, but a copy of the run has the same note, and anyone can write one. So only a mark
// in the scratch folder itself, which names the run's folder by its inode, gives the right to remove anything there.
import fs from "node:fs";
import path from "node:path";
import { publish } from "../system/publish.ts";
import { notedFolders, noteLine, scratchName, WORK_DIRS_FILE } from "./work-dirs-note.ts";

export const MARK_FILE = ".flowscope-run";

interface Mark {
  /** The real path of the run's folder. */
  run: string;
  /** As text, since it may have 64 bits. */
  inode: string;
}

export interface ScratchFolder {
  folder: string;
  own: boolean;
  /** The run's folder that its mark names, if it has a mark. */
  maker: string | undefined;
}

/** The run's own folder in `workDir`, marked and noted. */
export function takeScratchFolder(runDir: string, workDir: string): string {
  for (let copy = 1; ; copy++) {
    const folder = path.join(workDir, scratchName(path.basename(runDir), copy));
    const mark = markIn(folder);
    if (mark && !isOf(mark, runDir)) continue;
    if (!mark) markIfEmpty(folder, runDir);
    const [note, line] = [path.join(runDir, WORK_DIRS_FILE), noteLine(workDir, copy)];
    const noted = fs.readFileSync(note, { encoding: "utf8", flag: "a+" });
    if (!noted.includes(line)) fs.appendFileSync(note, line);
    return folder;
  }
}

/** Those that the run has noted, and that can be seen from this host. A link is not one. */
export function scratchFolders(runDir: string): ScratchFolder[] {
  const noted = notedFolders(plainFile(path.join(runDir, WORK_DIRS_FILE)), path.basename(runDir));
  const folders = new Set(noted.map(([name, workDir]) => path.join(workDir, name)));
  return [...folders].filter(isRealFolder).map((folder) => {
    const mark = markIn(folder);
    return { folder, own: mark !== undefined && isOf(mark, runDir), maker: mark?.run };
  });
}

/** The folders that hold the attempts' folders which this very run has made. */
export function ownTaskRoots(runDir: string): string[] {
  const scratch = scratchFolders(runDir).flatMap(({ folder, own }) => (own ? folder : []));
  return [path.join(runDir, "tasks"), ...scratch].filter(isRealFolder);
}

/** The attempts' folders in one of those. Whatever else is there, someone else has put there. */
export function attemptFolders(root: string): { uid: string; folder: string }[] {
  return fs.readdirSync(root, { withFileTypes: true }).flatMap((entry) => {
    const uid = /^((?:task|block|service|action|cycle)\.\d+)\.\d+$/.exec(entry.name)?.[1];
    return uid !== undefined && entry.isDirectory() ? { uid, folder: path.join(root, entry.name) } : [];
  });
}

export function isRealFolder(folder: string): boolean {
  try {
    return fs.lstatSync(folder).isDirectory();
  } catch {
    return false;
  }
}

function markOf(runDir: string): Mark {
  return { run: fs.realpathSync(runDir), inode: String(fs.statSync(runDir, { bigint: true }).ino) };
}

/** A workspace that is moved keeps its inodes. A copy on another disk may get the same by chance, beside its original. */
function isOf(mark: Mark, runDir: string): boolean {
  const { run, inode } = markOf(runDir);
  return inode === mark.inode && (run === mark.run || !fs.existsSync(mark.run));
}

/** A folder with no mark and with files in it is an earlier version's, whose run may be another copy. */
function markIfEmpty(folder: string, runDir: string): void {
  try {
    fs.mkdirSync(folder, { recursive: true });
    if (fs.readdirSync(folder).length === 0)
      publish(path.join(folder, MARK_FILE), `${JSON.stringify(markOf(runDir))}\n`);
  } catch {
    // Only the compute nodes may have this disk. If they lack it too, the first task that wants a folder says so.
  }
}

function markIn(folder: string): Mark | undefined {
  try {
    const { run, inode } = JSON.parse(plainFile(path.join(folder, MARK_FILE))) as Record<string, unknown>;
    return typeof run === "string" && typeof inode === "string" ? { run, inode } : undefined;
  } catch {
    return undefined;
  }
}

/** "" for one that is absent, or is a link or a pipe. */
function plainFile(file: string): string {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, "utf8") : "";
}
