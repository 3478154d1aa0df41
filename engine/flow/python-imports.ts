// Which of the user's own files some Python code imports, as far as its import statements say.
import fs from "node:fs";
import path from "node:path";

const IMPORT =
  /(?:^|[;:])[ \t]*(?:from[ \t]+(?<from>[\p{ID_Continue}.]+)[ \t]+)?import\b[ \t]*(?<names>\([^)]*\)|(?:\\\r?\n|[^\n;#])*)/gmu;

/** These files and all that they import from `roots`, even inside a function. `read` gives a file's text, if it has any. */
export function withImports(
  files: string[],
  roots: string[],
  read: (file: string) => string | undefined,
): Set<string> {
  const found = new Set(files);
  for (const file of found) {
    for (const imported of importsIn(read(file) ?? "")) {
      const dots = imported.search(/[^.]|$/);
      const folders = dots > 0 ? [path.join(file, "../".repeat(dots))] : roots;
      for (const next of filesOfModule(folders, imported.slice(dots))) found.add(next);
    }
  }
  return found;
}

/** The module's file, and those of the packages around it. */
export function filesOfModule(folders: string[], name: string): string[] {
  const parts = name.split(".");
  const within = (folder: string): string[] =>
    parts
      .map((_, index) => path.join(folder, ...parts.slice(0, index + 1)))
      .flatMap((stem) => [path.join(stem, "__init__.py"), `${stem}.py`].find(fs.existsSync) ?? []);
  return folders.map(within).find((files) => files.length > 0) ?? [];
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
