// Where a campaign or a graph in Python is imported from.
import fs from "node:fs";
import path from "node:path";
import { importOf, type PythonImport } from "../flow/python.ts";
import { InputError } from "../system/input-error.ts";
import { chooseGraph, isGraphProject, readGraphProject, type GraphEntry } from "./graph-project.ts";

export interface PythonTarget {
  module: PythonImport;
  /** More folders for `sys.path`. */
  paths: string[];
  /** The campaign or the graph that was asked for. */
  name: string | undefined;
  /** For a project's graph, its name in the module. */
  exported?: string;
}

const MODULE_NAME = /^(?!.*\.[cm]?[jt]sx?$)[\p{ID_Continue}.]+$/u;

/** Nothing for one in TypeScript or JavaScript. Reading it runs none of the user's code. */
export function pythonTarget(file: string, name: string | undefined): PythonTarget | undefined {
  if (path.extname(file) === ".py") return { module: importable(fs.realpathSync(file)), paths: [], name };
  if (!isGraphProject(file)) return undefined;
  const project = readGraphProject(file);
  const entry = chooseGraph(file, project, name);
  const byName =
    project.folders !== undefined && MODULE_NAME.test(entry.source) && !entry.source.endsWith(".py");
  if (!byName && !entry.source.endsWith(".py")) return undefined;
  const paths = (project.folders ?? [path.dirname(file)]).flatMap(importRoots);
  const module = byName
    ? { root: paths[0] ?? path.dirname(file), name: entry.source }
    : inProject(file, entry, paths);
  return { module, paths, name: entry.name, exported: entry.exported };
}

/** What installing a folder would make importable, without installing it. */
function importRoots(folder: string): string[] {
  const isPackage = fs.existsSync(path.join(folder, "__init__.py"));
  return [...(isPackage ? [path.dirname(folder)] : []), path.join(folder, "src"), folder].filter(
    fs.existsSync,
  );
}

function inProject(project: string, { name, file }: GraphEntry, roots: string[]): PythonImport {
  if (!fs.existsSync(file))
    throw new InputError(
      `${project}: the graph "${name}" is in ${file}, which does not exist. Check the path.`,
    );
  const own = importable(file);
  // A package needs no __init__.py, so the project's own roots say more than the folders do.
  const root = roots.filter((one) => file.startsWith(one + path.sep)).sort((a, b) => b.length - a.length)[0];
  if (own.name.includes(".") || path.basename(file) === "__init__.py") return own;
  const inSource = root !== undefined && path.basename(root) === "src" ? moduleIn(root, file) : undefined;
  if (inSource?.name.includes(".")) return inSource;
  const needsPackage = /^\s*from\s+\./m.test(fs.readFileSync(file, "utf8"));
  return (needsPackage ? moduleIn(path.resolve(path.dirname(project)), file) : undefined) ?? own;
}

/** Nothing if the file is elsewhere, or a folder's name cannot be a part of a module's. */
function moduleIn(root: string, file: string): PythonImport | undefined {
  const parts = path.relative(root, file).slice(0, -".py".length).split(path.sep);
  return parts.some((part) => /[.#]/.test(part)) ? undefined : { root, name: parts.join(".") };
}

function importable(file: string): PythonImport {
  if (/[.#]/.test(path.basename(file, ".py")))
    throw new InputError(`Python cannot import ${file}, whose name has a dot or a #. Rename it.`);
  return importOf(file);
}
