// Which files and folders a command's `outputs` mean. A name is a glob only where nothing has that very name.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type * as Tinyglobby from "tinyglobby";
import { TaskFailed } from "../../flow/errors.ts";
import { isInside } from "../../system/confine.ts";
import { FileValue, isFolder } from "../../values/file.ts";
import { listFolder, measureEntries } from "../../values/folder.ts";
import { measureFile } from "../../values/measure-file.ts";
import type { CommandSpec } from "./command.ts";

const MAX_NAMES_LISTED = 10;

/** Gives paths from `dir`, each once. */
export function findOutputs({ outputs = [], files = {} }: CommandSpec, dir: string): string[] {
  const isThere = (name: string): boolean => isKeepable(path.join(dir, name));
  const absent = outputs.filter((name) => !isThere(name));
  const globs = absent.filter((name) => /[*?[{]/.test(name) && !name.startsWith("!"));
  const exclusions = globs.length > 0 ? absent.filter((name) => name.startsWith("!")) : [];
  const found = outputs.flatMap((name) => {
    if (exclusions.includes(name)) return [];
    if (!absent.includes(name)) return isFolder(path.join(dir, name)) ? confined(name, dir) : name;
    if (!globs.includes(name)) throw missing(`no file "${name}"`, dir);
    const matches = match(name, exclusions, dir);
    const made = matches.filter((each) => !isUnchangedInput(confined(each, dir), files, dir));
    if (made.length > 0) return made;
    throw missing(
      `${matches.length > 0 ? "only unchanged inputs that match" : "no file that matches"} "${name}"`,
      dir,
    );
  });
  return [...new Set(found)];
}

function isKeepable(location: string): boolean {
  return fs.existsSync(location) && (isFolder(location) || fs.statSync(location).isFile());
}

function match(glob: string, exclusions: string[], dir: string): string[] {
  // Loaded here, since every worker would otherwise pay for it as it starts.
  const { globSync } = createRequire(import.meta.url)("tinyglobby") as typeof Tinyglobby;
  // The library reads these as in a regular expression, and a surface is named Cu(111).
  const patterns = [glob, ...exclusions].map((pattern) => pattern.replaceAll(/(?<!\\)[()|]/g, "\\$&"));
  const foldersOnly = glob.endsWith("/");
  const filesOnly = !foldersOnly && glob.includes("**");
  const readdirSync = listLinksAsFiles as unknown as typeof fs.readdirSync;
  return globSync(patterns, { cwd: dir, onlyFiles: false, expandDirectories: false, fs: { readdirSync } })
    .map((name) => name.replace(/\/$/, ""))
    .filter((name) => name !== "." && isKeepable(path.join(dir, name)))
    .filter((name) => (isFolder(path.join(dir, name)) ? !filesOnly : !foldersOnly))
    .sort()
    .sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** The library would either search all that is behind a link, or not match the link at all. */
function listLinksAsFiles(folder: string): fs.Dirent[] {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .map((entry) => (entry.isSymbolicLink() ? Object.assign(entry, { isFile: () => true }) : entry));
}

function confined(name: string, dir: string): string {
  const real = fs.realpathSync(path.resolve(dir, name));
  if (isInside(fs.realpathSync(dir), real)) return name;
  throw failure(
    `The output "${name}" leads outside the command's folder, to ${real}. Have the program copy it, or leave it out of outputs, as "!${name}" does for a glob.`,
  );
}

/** `name` may be an input, lie inside one, or be a folder that was made to hold some. */
function isUnchangedInput(name: string, files: NonNullable<CommandSpec["files"]>, dir: string): boolean {
  const location = path.join(dir, name);
  return Object.entries(files).some(([input, content]) => {
    const written = path.resolve(dir, input);
    if (isInside(written, location)) {
      return content instanceof FileValue
        ? isSame(path.join(content.path, path.relative(written, location)), location)
        : holds(location, Buffer.from(content));
    }
    return (
      isInside(location, written) &&
      isFolder(location) &&
      listFolder(location).every(
        (entry) => entry.source === undefined || isUnchangedInput(path.join(name, entry.name), files, dir),
      )
    );
  });
}

function isSame(given: string, left: string): boolean {
  const hashOf = (location: string): string =>
    (isFolder(location) ? measureEntries(listFolder(location)) : measureFile(location)).hash;
  return fs.existsSync(given) && hashOf(given) === hashOf(left);
}

function holds(file: string, bytes: Buffer): boolean {
  return !isFolder(file) && fs.statSync(file).size === bytes.length && bytes.equals(fs.readFileSync(file));
}

function missing(what: string, dir: string): TaskFailed {
  const present = fs.readdirSync(dir).slice(0, MAX_NAMES_LISTED).join(", ") || "nothing";
  return failure(
    `The program exited with code 0 but left ${what}, which is among its outputs. Its folder, ${dir}, holds ${present}.`,
  );
}

function failure(message: string): TaskFailed {
  return Object.assign(new TaskFailed("exit", message), { exitCode: 0, signal: null });
}
