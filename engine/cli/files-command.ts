import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { findRun } from "../store/runs/catalogue.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { InputError } from "../system/input-error.ts";
import { allOutputs, type OwnedOutput } from "../views/files/all-outputs.ts";
import { contentsOf, type FoundFile, type RunFiles } from "../views/files/run-files.ts";
import { print, printJson, say, table } from "./terminal.ts";

const NOT_COPIED = {
  outside: "a link to no file of its folder",
  special: "a pipe or a device",
  folder: "a link to a folder",
};

interface Listed {
  output: OwnedOutput;
  file: FoundFile;
  /** Where a copy goes, from the folder of copies. */
  name: string;
}

export async function listFiles(
  workspace: string,
  run: string,
  uid: string | undefined,
  flags: { output?: string; json?: boolean },
): Promise<void> {
  const record = new RunRecord(findRun(workspace, run));
  if (uid !== undefined && !record.tables.get("work", uid))
    throw new InputError(`Run ${record.run.id} has no ${uid}. flowscope show ${run} lists its uids.`);
  const { files, outputs } = await allOutputs(record);
  const wanted =
    uid === undefined ? withoutRepeats(outputs) : outputs.filter(({ work }) => work?.uid === uid);
  const listed = await expand(files, wanted, uid === undefined);
  if (flags.output !== undefined) await copyOut(files, listed, flags.output);

  const rows = listed.map(({ output: { work, kind }, file, name }) => ({
    uid: work?.uid ?? null,
    task: work?.name ?? null,
    kind,
    name,
    size: file.size,
    path: flags.output === undefined ? file.location : path.resolve(flags.output, name),
  }));
  if (flags.json) return printJson(rows);
  if (rows.length === 0)
    return say(`${uid ?? `Run ${record.run.id}`} has no files, and has printed nothing.`);
  if (flags.output !== undefined)
    return print(`Copied ${rows.length} ${rows.length === 1 ? "file" : "files"} to ${flags.output}`);
  const shown = (file: string): string =>
    file.startsWith(process.cwd() + path.sep) ? path.relative(".", file) : file;
  const lines = rows.map((row) => [row.task ?? "", row.name, String(row.size), shown(row.path)]);
  print(table([["TASK", "NAME", "BYTES", "PATH"], ...lines]));
}

/** A file that is passed on is listed with the run's result and with the tasks that returned it, or else once. */
function withoutRepeats(outputs: OwnedOutput[]): OwnedOutput[] {
  const isPassed = ({ kind, work }: OwnedOutput): boolean =>
    kind === "given" || (kind === "result" && /cycle|block/.test(work?.kind ?? ""));
  const seen = new Set(outputs.filter((output) => !isPassed(output)).map((output) => output.path));
  return outputs.filter((output) => !isPassed(output) || (!seen.has(output.path) && seen.add(output.path)));
}

async function expand(files: RunFiles, outputs: OwnedOutput[], byUid: boolean): Promise<Listed[]> {
  const listed: Listed[] = [];
  const taken = new Map<string, string>();
  for (const output of outputs) {
    const start = await files.stat(output.path);
    if (!start && output.execution === null)
      say(`${output.path} is missing from the run's folder. Restore it from a copy of the run.`);
    const root = freeName(taken, output, path.join(byUid ? (output.work?.uid ?? "") : "", nameOf(output)));
    if (!start || root === undefined || (output.kind === "printed" && start.size === 0)) continue;
    for await (const file of files.walk(start)) {
      if (file.kind === "file")
        listed.push({ output, file, name: root + file.path.slice(start.path.length) });
      else say(`${file.location} is left out: it is ${NOT_COPIED[file.kind]}.`);
    }
  }
  return listed;
}

function nameOf({ kind, label, execution, work, path: file }: OwnedOutput): string {
  if (kind === "folder") return `attempt-${execution}`;
  if (kind === "printed") return work ? `attempt-${execution}.${label}` : label;
  return path.join(kind === "result" ? "result" : "inputs", path.basename(file));
}

/** Two files of one name are numbered. Undefined for one that is listed already. */
function freeName(
  taken: Map<string, string>,
  { path: file }: OwnedOutput,
  wanted: string,
): string | undefined {
  const { dir, name, ext } = path.parse(wanted);
  for (let number = 1; ; number++) {
    const free = number === 1 ? wanted : path.join(dir, `${name}-${number}${ext}`);
    if (taken.get(free) === file) return undefined;
    if (taken.has(free)) continue;
    taken.set(free, file);
    return free;
  }
}

async function copyOut(files: RunFiles, listed: Listed[], folder: string): Promise<void> {
  try {
    const inTheWay = listed.find(({ name }) =>
      fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false }),
    );
    if (inTheWay)
      throw new InputError(
        `${path.join(folder, inTheWay.name)} exists, so nothing was copied. Name a new folder.`,
      );
    for (const { file, name } of listed) {
      const target = path.join(folder, name);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      await pipeline(contentsOf(await files.open(file.path)), fs.createWriteStream(target, { flags: "wx" }));
    }
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new InputError(`${folder} cannot be written (${message}). Name another folder.`) : error;
  }
}
