import fs from "node:fs";
import path from "node:path";
import { checkOptions, type Rule } from "../../flow/task-options.ts";
import { FileValue, isFolder } from "../../values/file.ts";
import { listFolder } from "../../values/folder.ts";
import type { CommandSpec } from "./command.ts";
import { findOutputs } from "./find-outputs.ts";

const isContent = (value: unknown): boolean => typeof value === "string" || value instanceof Uint8Array;
const isWord = (value: unknown): boolean =>
  /^(string|number)$/.test(typeof value) || value instanceof FileValue;
const eachValue = (holds: (value: unknown) => boolean) => (value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && Object.values(value).every(holds);

const RULES: Record<keyof CommandSpec, Rule> = {
  argv: [
    'an array of words, such as ["python3", "run.py"]',
    (value) => Array.isArray(value) && value.length > 0 && value[0] !== "" && value.every(isWord),
  ],
  env: ["an object of strings", eachValue((value) => /^(string|number|undefined)$/.test(typeof value))],
  stdin: ["text or bytes", isContent],
  files: [
    "an object of text, bytes or files",
    eachValue((value) => isContent(value) || value instanceof FileValue),
  ],
  outputs: [
    "an array of file names or globs",
    (value) => Array.isArray(value) && value.every((name) => typeof name === "string"),
  ],
};

export function checkSpec(spec: CommandSpec): void {
  checkOptions("What a command's function returns", spec, RULES, ["argv"]);
  for (const name of [...Object.keys(spec.files ?? {}), ...(spec.outputs ?? [])]) {
    if (path.isAbsolute(name) || /^\.\.?(\/|$)/.test(path.normalize(name))) {
      throw new TypeError(
        `The file name "${name}" is not inside the command's folder. Use a name such as "in/a.txt".`,
      );
    }
  }
}

export async function writeInputs({ files = {} }: CommandSpec, dir: string): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    const target = path.join(dir, name);
    await fs.promises.mkdir(path.dirname(target), { recursive: true });
    if (!(content instanceof FileValue)) await fs.promises.writeFile(target, content);
    else if (isFolder(content.path)) await copyFolder(content.path, target);
    else await copyWritable(content.path, target);
  }
}

async function copyFolder(folder: string, target: string): Promise<void> {
  await fs.promises.mkdir(target, { recursive: true });
  for (const { name, source } of listFolder(folder)) {
    if (source === undefined) await fs.promises.mkdir(path.join(target, name), { recursive: true });
    else await copyWritable(source, path.join(target, name));
  }
}

/** A copy and not a link, since programs rewrite their inputs. */
async function copyWritable(source: string, target: string): Promise<void> {
  await fs.promises.copyFile(source, target, fs.constants.COPYFILE_FICLONE);
  await fs.promises.chmod(target, fs.statSync(target).mode | 0o200);
}

export function collectOutputs(spec: CommandSpec, dir: string, runDir: string): Record<string, FileValue> {
  const entries = findOutputs(spec, dir).map((name) => {
    const value = new FileValue(path.resolve(dir, name));
    value.keep(runDir, true);
    return [name, value] as const;
  });
  return Object.fromEntries(entries);
}
