import fs from "node:fs";
import path from "node:path";
import { TaskFailed } from "../../flow/errors.ts";
import { checkOptions, type Rule } from "../../flow/task-options.ts";
import { FileValue } from "../../values/file.ts";
import type { CommandSpec } from "./command.ts";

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
    "an array of file names",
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
    if (content instanceof FileValue) {
      // A copy and not a link, since programs rewrite their inputs.
      await fs.promises.copyFile(content.path, target, fs.constants.COPYFILE_FICLONE);
      await fs.promises.chmod(target, fs.statSync(target).mode | 0o200);
    } else {
      await fs.promises.writeFile(target, content);
    }
  }
}

export function collectOutputs(
  { outputs = [] }: CommandSpec,
  dir: string,
  runDir: string,
): Record<string, FileValue> {
  const entries = outputs.map((name) => {
    const location = path.join(dir, name);
    const found = fs.statSync(location, { throwIfNoEntry: false });
    if (found?.isDirectory())
      throw new TypeError(
        `The output "${name}" is a folder. Name the files in it, or have the program pack it into one.`,
      );
    if (!found?.isFile()) {
      const present = fs.readdirSync(dir).slice(0, 10).join(", ") || "nothing";
      const message = `The program exited with code 0 but left no file "${name}", which is among its outputs. Its folder, ${dir}, holds ${present}.`;
      throw Object.assign(new TaskFailed("exit", message), { exitCode: 0, signal: null });
    }
    const value = new FileValue(location);
    value.keep(runDir, true);
    return [name, value] as const;
  });
  return Object.fromEntries(entries);
}
