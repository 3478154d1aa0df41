// A pack is read once to check it, which writes nothing, and again to unpack it beside the workspace's runs. Only when
// every run in it has been read is any moved among them. A run that is there is never changed.
import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../flow/errors.ts";
import { journalPath } from "../../store/journal/journal-file.ts";
import { readRunRow } from "../../store/runs/run-record.ts";
import { makePrivateFolder, runDir, runsDir } from "../../store/runs/workspace.ts";
import { InputError, isInputError } from "../../system/input-error.ts";
import { readRange } from "../../system/read-range.ts";
import { sizeText } from "../../system/size-text.ts";
import { readPack, type PackSource } from "./read-pack.ts";
import { unpack } from "./unpack.ts";

const STAGING = ".importing-";
const ABANDONED_MS = 24 * 3_600_000;
const COMPARED_BYTES = 1 << 20;

export interface PackedRun {
  id: string;
  /** 0 for a run that the workspace has already. */
  added: 0 | 1;
}

export async function importPack(
  workspace: string,
  name: string,
  source: PackSource,
  signal?: AbortSignal,
): Promise<PackedRun[]> {
  try {
    const { bytes } = await readPack(source, () => {}, signal);
    return await withStaging(workspace, async (staging) => {
      checkRoom(staging, bytes);
      const ids = await unpack(source, staging, signal);
      const runs = ids.map((id) => ({ id, added: check(path.join(staging, id), runDir(workspace, id)) }));
      const fresh = runs.flatMap(({ id, added }) => (added ? id : []));
      moveAll(fresh, staging, runsDir(workspace));
      return runs;
    });
  } catch (error) {
    if (!isInputError(error) && !(error as NodeJS.ErrnoException).syscall) throw error;
    const reason = messageOf(error).replace(/\.$/, "");
    throw new InputError(`${name} cannot be imported: ${reason}. Nothing was changed.`);
  }
}

/** A failure takes with it also the folders that were made for it. */
async function withStaging<T>(workspace: string, fill: (staging: string) => Promise<T>): Promise<T> {
  const runs = runsDir(workspace);
  const made = [runs, path.dirname(runs)].filter((folder) => !fs.existsSync(folder));
  const staging = path.join(runs, `${STAGING}${crypto.randomUUID()}`);
  try {
    makePrivateFolder(workspace, staging);
    removeAbandoned(runs);
    return await fill(staging);
  } finally {
    if (fs.existsSync(staging)) fs.rmSync(staging, { recursive: true });
    for (const folder of made.filter((one) => fs.existsSync(one))) {
      if (fs.readdirSync(folder).some((entry) => entry !== ".gitignore")) break;
      fs.rmSync(path.join(folder, ".gitignore"), { force: true });
      fs.rmdirSync(folder);
    }
  }
}

/** What an import that was killed has left. */
function removeAbandoned(runs: string): void {
  for (const name of fs.readdirSync(runs).filter((one) => one.startsWith(STAGING))) {
    const changed = fs.lstatSync(path.join(runs, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - changed > ABANDONED_MS)
      fs.rmSync(path.join(runs, name), { recursive: true, force: true });
  }
}

function checkRoom(folder: string, bytes: number): void {
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  // Some network file systems give no figures.
  if (blocks === 0 || bytes <= bavail * bsize) return;
  throw new InputError(`it needs ${sizeText(bytes)}, and the disk has ${sizeText(bavail * bsize)} free`);
}

function check(staged: string, target: string): PackedRun["added"] {
  const id = path.basename(staged);
  try {
    readRunRow(staged);
  } catch (error) {
    throw new InputError(`run ${id} cannot be read (${messageOf(error).replaceAll(staged, id)})`);
  }
  if (!fs.lstatSync(target, { throwIfNoEntry: false })) return 1;
  if (beginsWith(journalPath(target), journalPath(staged))) return 0;
  throw new InputError(
    `this workspace has a run ${id} already, which lacks some of the packed one's records. Import it into another workspace, or first: flowscope delete ${id}`,
  );
}

function beginsWith(file: string, start: string): boolean {
  const { size } = fs.statSync(start);
  if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? -1) < size) return false;
  for (let offset = 0; offset < size; offset += COMPARED_BYTES) {
    const length = Math.min(COMPARED_BYTES, size - offset);
    if (!readRange(file, offset, length).equals(readRange(start, offset, length))) return false;
  }
  return true;
}

/** All or none. A rename cannot replace a folder with files in it, so a run that has come meanwhile is safe. */
function moveAll(ids: string[], from: string, to: string): void {
  const moved: string[] = [];
  try {
    for (const id of ids) {
      fs.renameSync(path.join(from, id), path.join(to, id));
      moved.push(id);
    }
  } catch (error) {
    for (const id of moved) fs.renameSync(path.join(to, id), path.join(from, id));
    throw error;
  }
}
