import fs from "node:fs";
import path from "node:path";
import { InputError } from "./input-error.ts";

/** The real path of a file, which must lie inside `folder` after `..` and links are followed. */
export function confine(folder: string, file: string, mayBeNew?: "may be new"): string {
  const real = realPath(path.resolve(folder, file));
  if (!isInside(realPath(folder), real)) {
    throw new InputError(`${file} is outside ${folder}. Open the folder that holds it as the workspace.`);
  }
  if (fs.existsSync(real) ? !fs.statSync(real).isFile() : !mayBeNew) {
    throw new InputError(`There is no file ${file} in ${folder}.`);
  }
  return real;
}

/** Follows links as far as the path exists. */
function realPath(named: string): string {
  if (fs.existsSync(named)) return fs.realpathSync(named);
  // Writing to a link that leads nowhere would make its target, wherever that is.
  if (isLink(named)) throw new InputError(`${named} is a link that leads nowhere. Mend it or delete it.`);
  const parent = path.dirname(named);
  return parent === named ? named : path.join(realPath(parent), path.basename(named));
}

function isLink(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
