import fs from "node:fs";
import { InputError } from "../../system/input-error.ts";
import { userText } from "../../system/user-text.ts";
import { publishWith } from "../../system/publish.ts";

/** `name` is what messages call the file. */
export function readText(file: string, name: string, maxMegabytes: number, marked?: "with its mark"): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(`${name} ${stats ? "is not a file" : "does not exist"}.`);
  if (stats.size > maxMegabytes * 2 ** 20) {
    throw new InputError(`${name} is larger than the ${maxMegabytes} MB that can be opened.`);
  }
  try {
    fs.accessSync(file, fs.constants.R_OK);
  } catch (error) {
    throw new InputError(`${name} cannot be read (${(error as Error).message}).`);
  }
  const bytes = fs.readFileSync(file);
  const mark = marked && bytes.toString("utf8", 0, 3) === "\uFEFF" ? "\uFEFF" : "";
  return mark + userText(bytes, name);
}

/** All or nothing, even if the power fails. The file keeps its permissions. */
export function writeText(file: string, name: string, text: string): void {
  try {
    const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
    // Renaming would replace a file that its owner has made read-only.
    if (mode !== undefined) fs.accessSync(file, fs.constants.W_OK);
    publishWith(mode === undefined ? file : fs.realpathSync(file), (draft) => {
      fs.writeFileSync(draft, text, { mode, flush: true });
      if (mode !== undefined) fs.chmodSync(draft, mode);
    });
  } catch (error) {
    throw new InputError(`${name} cannot be saved (${(error as Error).message}).`);
  }
}
