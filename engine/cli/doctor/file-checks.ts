import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { messageOf } from "../../flow/errors.ts";
import { indexFolder, makeIndexFolder } from "../../store/runs/index-folder.ts";
import { runsDir } from "../../store/runs/workspace.ts";
import { sizeText } from "../../system/size-text.ts";
import { failed, ok, warning, type Finding } from "./finding.ts";

const MIN_FREE_BYTES = 1e9;

/** By the numbers that Linux's statfs gives. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, "NFS"],
  [0x0bd00bd0, "Lustre"],
  [0x47504653, "GPFS"],
  [0x19830326, "BeeGFS"],
  [0x00c36400, "CephFS"],
  [0x5346414f, "AFS"],
  [0xff534d42, "SMB"],
  [0xfe534d42, "SMB"],
]);

/** On the file system that the runs are on, which may be linked to from the workspace. The caller removes it. */
export function makeTrialFolder(workspace: string): string {
  const runs = runsDir(workspace);
  const isThere = (folder: string): boolean => Boolean(fs.lstatSync(folder, { throwIfNoEntry: false }));
  return fs.mkdtempSync(path.join([runs, path.dirname(runs)].find(isThere) ?? workspace, ".doctor-"));
}

/** What a run does to its folder. */
export function checkWorkspace(workspace: string): Finding {
  const elsewhere = "or make .flowscope a link to a folder on another file system.";
  let fix = `Use a workspace that you can write to, ${elsewhere}`;
  let folder: string | undefined;
  try {
    folder = makeTrialFolder(workspace);
    const file = path.join(folder, "journal");
    fix = `Free some space or quota, ${elsewhere}`;
    fs.writeFileSync(file, Buffer.alloc(1 << 16, "x"), { flag: "a", flush: true });
    fix = `Runs are owned through hard links and renames, which FAT and many shared folders lack. Move the workspace, ${elsewhere}`;
    fs.linkSync(file, `${file}.link`);
    fs.renameSync(`${file}.link`, `${file}.moved`);
    const { network, free } = fileSystemOf(folder);
    const detail = `${workspace} can keep runs${network ? `, on ${network}` : ""}, and has ${sizeText(free)} free.`;
    return free < MIN_FREE_BYTES
      ? warning(detail, `Make room with \`flowscope prune\`, ${elsewhere}`)
      : ok(detail);
  } catch (error) {
    return failed(`${workspace} cannot keep runs: ${messageOf(error)}`, fix);
  } finally {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
  }
}

export function checkIndexFolder(workspace: string): Finding {
  const fix = "Set TMPDIR to a folder on a local disk that you can write to, and that has room.";
  const temporary = os.tmpdir();
  try {
    makeIndexFolder(workspace, indexFolder(workspace));
    fs.rmdirSync(fs.mkdtempSync(path.join(indexFolder(workspace), ".doctor-")));
    const { network, free } = fileSystemOf(temporary);
    if (network)
      return failed(`The index would be in ${temporary}, on ${network}, where SQLite is unsafe.`, fix);
    const detail = `The index is in ${temporary}, which has ${sizeText(free)} free.`;
    return free < MIN_FREE_BYTES ? warning(detail, fix) : ok(detail);
  } catch (error) {
    return failed(`The index cannot be kept in ${temporary}: ${messageOf(error)}`, fix);
  }
}

function fileSystemOf(folder: string): { network: string | undefined; free: number } {
  const { type, bavail, bsize } = fs.statfsSync(folder);
  return { network: NETWORK_FILE_SYSTEMS.get(type), free: bavail * bsize };
}
