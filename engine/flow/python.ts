// How the engine names Python code, and the interpreter that runs it.
import fs from "node:fs";
import path from "node:path";

export interface PythonChoice {
  /** A path, or a name that was not on PATH. */
  command: string;
  from: "backend" | "flag" | "variable" | "environment" | "workspace" | "path";
}

/** What it takes to start a run's Python workers, on any host. */
export interface PythonSetup extends PythonChoice {
  /** An earlier start of the run made the choice. */
  recorded: boolean;
  /** What the engine's own surroundings would give. A node whose `setup` lines give another uses that. */
  detected: string;
  workspace: string;
  /** Where this start keeps its copies of the user's files. */
  codeDir: string;
  /** For a campaign in Python: the folders that its project adds to `sys.path`. */
  campaign?: { paths: string[] } | undefined;
}

/** The folder that goes first on `sys.path`, and the name to import from there. */
export interface PythonImport {
  root: string;
  name: string;
}

export function pythonModule({ root, name }: PythonImport): string {
  return `${root}#${name}`;
}

export function splitPythonModule(module: string): PythonImport {
  const mark = module.lastIndexOf("#");
  return { root: module.slice(0, mark), name: module.slice(mark + 1) };
}

/** A file in a package is imported as a part of it, so that its relative imports work. */
export function importOf(file: string): PythonImport {
  const { dir, name } = path.parse(file);
  const names = name === "__init__" ? [] : [name];
  let root = dir;
  while (fs.existsSync(path.join(root, "__init__.py")) && /^[^.#]+$/.test(path.basename(root))) {
    names.unshift(path.basename(root));
    root = path.dirname(root);
  }
  return { root, name: names.join(".") };
}
