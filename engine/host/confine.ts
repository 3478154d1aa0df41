import fs from "node:fs";
import path from "node:path";
import { InputError } from "../input-error.ts";

/** The real path of a file, which must lie inside `folder` after `..` and links are followed. */
export function confine(folder: string, file: string): string {
  const named = path.resolve(folder, file);
  const real = fs.existsSync(named) ? fs.realpathSync(named) : undefined;
  if (real === undefined ? !isInside(folder, named) : !isInside(fs.realpathSync(folder), real)) {
    throw new InputError(`${file} is outside ${folder}. Open the folder that holds it as the workspace.`);
  }
  if (real === undefined || !fs.statSync(real).isFile()) {
    throw new InputError(`There is no file ${file} in ${folder}.`);
  }
  return real;
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
