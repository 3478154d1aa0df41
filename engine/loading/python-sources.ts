/**
 * The run's own copies of users' Python files. Workers import from these, and add any that they find missing, under
 * the same names (python/flowscope/_worker/kept_sources.py). They are made here first so that a job which waits for
 * hours in a queue still gets the code that the run began with.
 */
import { hash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { PythonImport } from "../flow/python.ts";

const IMPORT =
  /(?:^|[;:])[ \t]*(?:from[ \t]+(?<from>[\p{ID_Continue}.]+)[ \t]+)?import\b[ \t]*(?<names>\([^)]*\)|(?:\\\r?\n|[^\n;#])*)/gmu;

export class PythonSources {
  /** The SHA-256 of each copy, by the file's path from the workspace. */
  readonly sums: Record<string, string> = {};
  private readonly searched = new Set<string>();

  constructor(
    private readonly workspace: string,
    private readonly codeDir: string,
  ) {}

  /** Keeps a module, and whatever of the user's own it names in an import statement, even inside a function. */
  keepImports({ root, name }: PythonImport, paths: string[] = []): void {
    const roots = [root, ...paths, this.workspace];
    const pending = this.filesOf(roots, name);
    for (const file of pending) {
      if (this.searched.has(`${root} ${file}`)) continue;
      this.searched.add(`${root} ${file}`);
      for (const imported of importsIn(this.keep(file)?.toString() ?? "")) {
        const dots = imported.search(/[^.]|$/);
        const folders = dots > 0 ? [path.join(file, "../".repeat(dots))] : roots;
        pending.push(...this.filesOf(folders, imported.slice(dots)));
      }
    }
  }

  /** Gives the copy's content. Nothing for a file that is not there. */
  keep(file: string): Buffer | undefined {
    const name = `${path.parse(file).name}-${hash("sha256", file).slice(0, 8)}.source.py`;
    const copy = path.join(this.codeDir, name);
    if (!fs.existsSync(copy)) {
      if (!fs.existsSync(file)) return undefined;
      copyOnce(file, copy);
    }
    const content = fs.readFileSync(copy);
    this.sums[path.relative(this.workspace, file)] = hash("sha256", content);
    return content;
  }

  /** The module's file, and those of the packages around it. */
  private filesOf(folders: string[], name: string): string[] {
    const parts = name.split(".");
    const within = (folder: string): string[] =>
      parts
        .map((_, index) => path.join(folder, ...parts.slice(0, index + 1)))
        .flatMap((stem) => [path.join(stem, "__init__.py"), `${stem}.py`].find(fs.existsSync) ?? []);
    return folders.map(within).find((files) => files.length > 0) ?? [];
  }
}

export function sumOf(file: string): string | undefined {
  return fs.existsSync(file) ? hash("sha256", fs.readFileSync(file)) : undefined;
}

/** After `from a import b`, both `a` and `a.b` may be modules. */
function importsIn(source: string): string[] {
  return [...source.matchAll(IMPORT)].flatMap(({ groups: { from, names = "" } = {} }) => {
    const prefix = from === undefined ? "" : from.replace(/[^.]$/, "$&.");
    const listed = names.replaceAll(/#.*/g, "").split(",");
    const named = listed.flatMap((one) => /[\p{ID_Continue}.]+/u.exec(one)?.[0] ?? []);
    return [...(from === undefined ? [] : [from]), ...named.map((one) => prefix + one)];
  });
}

/** By a link, which fails if a worker was first. */
function copyOnce(file: string, copy: string): void {
  const draft = path.join(path.dirname(copy), `.${randomUUID()}.draft`);
  fs.mkdirSync(path.dirname(copy), { recursive: true });
  try {
    fs.writeFileSync(draft, fs.readFileSync(file));
    fs.linkSync(draft, copy);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
