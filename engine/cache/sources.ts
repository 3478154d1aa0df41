// The source files that a task's code can have run. Where that cannot be told, the answer is all that the run has
// loaded: one file too many costs a miss, and one too few a wrong result.
import { hash } from "node:crypto";
import fs from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { BUILT_IN } from "../flow/definitions.ts";
import type { CodeRef } from "../flow/events.ts";
import { filesOfModule, withImports } from "../flow/python-imports.ts";
import { splitPythonModule, type PythonSetup } from "../flow/python.ts";
import { sourceCopy } from "../system/code-copies.ts";
import { isInside } from "../system/confine.ts";
import { distDir } from "../system/installation.ts";
import { SOURCE_BINDING } from "../values/classes.ts";
import { tagged, type Encoded } from "../values/encoded.ts";
import { nodesOf, pickleOf } from "./call-key.ts";

const COMPILED_FROM = new RegExp(`^const ${SOURCE_BINDING} = (".*?");\\(globalThis`);
/** It only looks ahead at the name, so that a text which ends in "from" cannot swallow an import after it. */
const IMPORT = /(?:\bfrom|\bimport\s*\(?|require\w*\()\s*(?=(["'])(.+?)\1)/g;
/** Only from a word's start: a source map is one long word, and a try at each of its letters takes minutes. */
const OWN_REQUIRE = /\b(?:(\w+)\s*=\s*)?(?:\w+\.)?\w*createRequire\d*\([^()]*\)/g;
const COMPUTED_IMPORT = /\b__load\(/;
/** Node itself loads these, so no compiled copy shows which file it was. */
const NODE_LOAD_BY_PATH = /(?<![.\w])(?:require\d*|import)\((?!\s*(?:(?:"[^"\n]*"|'[^'\n]*')\s*[,)]|\)))/;
/** These pass by the importer that notes what a worker loads. */
const PYTHON_LOAD_BY_PATH = /\b(spec_from_file_location|SourceFileLoader|run_path|load_source)\b/;
const PYTHON_COMPUTED_IMPORT =
  /\b(importlib|__import__|runpy|sys\.path|addsitedir|pickle|joblib|torch\.load)\b/;

/** What the run's Python processes have loaded. */
export interface PythonFiles {
  setup: PythonSetup;
  files: { sums: ReadonlyMap<string, string>; named: ReadonlySet<string> };
}

interface Imports {
  /** Absolute. */
  files: Set<string>;
  /** It may import files that its text does not name. */
  computed: boolean;
}

export class Sources {
  private readonly imports = new Map<string, Imports>();
  /** Of the files that this start has its own copy of. */
  private readonly kept = new Map<string, string>();
  /** By path, whether a file may run others that nothing sees. */
  private readonly byPath = new Map<string, boolean>();
  /** Of those that are read from the disk, as they were when first met. Null if one had been edited by then. */
  private readonly firstSeen = new Map<string, string | null>();
  private readonly began = Date.now();

  constructor(private readonly python: PythonFiles) {}

  /** Those that the code's own import statements lead to, from the workspace. `code` is as a worker loads it. */
  named(code: CodeRef): string[] {
    return [...this.importsOf(code).files].map((file) => this.relative(file)).sort();
  }

  /** The SHA-256 of the file as this start would run it. */
  sum(name: string): string {
    const { workspace, codeDir } = this.python.setup;
    const file = path.resolve(workspace, name);
    const known = this.kept.get(file);
    if (known !== undefined) return known;
    const copy = sourceCopy(codeDir, file);
    const copied = fs.existsSync(copy);
    const sum = fs.existsSync(copied ? copy : file)
      ? hash("sha256", fs.readFileSync(copied ? copy : file))
      : "absent";
    if (copied) this.kept.set(file, sum);
    else if (!this.firstSeen.has(file)) this.firstSeen.set(file, changedAt(file) > this.began ? null : sum);
    return sum;
  }

  /** Whether a file that has no copy was edited during this start, so that a warm worker may have either version. */
  edited(name: string): boolean {
    const file = path.resolve(this.python.setup.workspace, name);
    const sum = this.sum(name);
    const loaded = this.python.files.sums.get(name) ?? (this.kept.has(file) ? sum : this.firstSeen.get(file));
    return loaded !== sum;
  }

  /** The first of these files that may run others which nothing sees. */
  loadingByPath(names: string[]): string | undefined {
    return names.find((name) => {
      const file = path.resolve(this.python.setup.workspace, name);
      if (file.endsWith(".py") && !this.byPath.has(file))
        this.byPath.set(file, PYTHON_LOAD_BY_PATH.test(this.pythonText(file)));
      return this.byPath.get(file);
    });
  }

  /** For code that Node itself loaded, at some time since this process began. */
  touchedSinceStart(code: CodeRef): string[] {
    const { workspace } = this.python.setup;
    const start = Date.now() - process.uptime() * 1000;
    return this.named(code).filter((name) => changedAt(path.resolve(workspace, name)) > start);
  }

  /** Once the task has ended. The classes of its arguments bring their code with them. */
  loaded(code: CodeRef, args: Encoded): string[] {
    const { computed } = this.importsOf(code);
    const tags = [...nodesOf(args)].map(tagged);
    if (code.runtime === "node") {
      const withClasses = tags.some((tag) => (tag?.$ === "object" && tag.class) || tag?.$ === "error");
      return [...this.named(code), ...(computed || withClasses ? this.compiledBeside(code) : [])];
    }
    const { root } = splitPythonModule(code.module);
    const classes = tags.flatMap((tag) =>
      tag?.$ === "python" && typeof tag.class === "string" ? tag.class : [],
    );
    const modules = [...new Set(classes)].map((name) => ({
      ...code,
      module: `${root}#${name.split(":")[0]}`,
    }));
    const { sums, named } = this.python.files;
    // A pickle names the modules of the classes and functions in it.
    const stems = [...sums.keys()].map((name) => path.parse(name.replace(/\/__init__\.py$/, "")).name);
    const pickled = tags.some(
      (tag) => tag?.$ === "error" || stems.some((stem) => pickleOf(tag)?.includes(stem)),
    );
    const all = computed || pickled || modules.some((module) => this.importsOf(module).computed);
    const others = [...sums.keys()].filter((name) => all || !named.has(name));
    return [...[code, ...modules].flatMap((module) => this.named(module)), ...others];
  }

  private importsOf({ module, runtime }: CodeRef): Imports {
    const imports =
      this.imports.get(module) ?? (runtime === "python" ? this.inPython(module) : this.inNode(module));
    this.imports.set(module, imports);
    return imports;
  }

  private inPython(module: string): Imports {
    const { workspace, campaign } = this.python.setup;
    const { root, name } = splitPythonModule(module);
    const roots = [root, ...(campaign?.paths ?? []), workspace];
    let computed = false;
    const files = withImports(filesOfModule(roots, name), roots, (file) => {
      const text = this.pythonText(file);
      computed ||= PYTHON_COMPUTED_IMPORT.test(text);
      return text;
    });
    return { files, computed };
  }

  private pythonText(file: string): string {
    const found = [sourceCopy(this.python.setup.codeDir, file), file].find(fs.existsSync);
    return found === undefined ? "" : fs.readFileSync(found, "utf8");
  }

  /** From the compiled files, so that what a worker has compiled for itself is seen too. */
  private inNode(module: string): Imports {
    const imports: Imports = { files: new Set(), computed: false };
    const loaded = new Set(module === BUILT_IN ? [] : [fileURLToPath(module)]);
    for (const file of loaded) {
      const text = fs.readFileSync(file, "utf8");
      const source = compiledFrom(text);
      if (source === undefined && (file.includes("/node_modules/") || isInside(distDir, file))) continue;
      imports.files.add(source ?? file);
      // A notebook's cells are compiled into a folder of their own.
      if (source !== undefined)
        this.kept.set(source, hash("sha256", fs.readFileSync(sourceCopy(path.dirname(file), source))));
      imports.computed ||= COMPUTED_IMPORT.test(text);
      const code = (source ?? file).endsWith(".json") ? "" : withPlainRequire(text);
      this.byPath.set(source ?? file, NODE_LOAD_BY_PATH.test(code));
      for (const [, , name = ""] of code.matchAll(IMPORT))
        for (const one of filesNamed(name, source ?? file)) loaded.add(one);
    }
    return imports;
  }

  private compiledBeside(code: CodeRef): string[] {
    const folder = path.dirname(fileURLToPath(code.module));
    const compiled = fs.readdirSync(folder).filter((name) => /-[\da-f]{8}\.mjs$/.test(name));
    return compiled.flatMap((name) =>
      this.named({ ...code, module: new URL(encodeURIComponent(name), code.module).href }),
    );
  }

  private relative(file: string): string {
    return path.relative(this.python.setup.workspace, file);
  }
}

function compiledFrom(text: string): string | undefined {
  const quoted = COMPILED_FROM.exec(text)?.[1];
  return quoted === undefined ? undefined : (JSON.parse(quoted) as string);
}

/** With what `createRequire` gives spelled `require`, whatever name the code has for it. */
function withPlainRequire(text: string): string {
  const names = [...text.matchAll(OWN_REQUIRE)].flatMap(([, name]) => name ?? []);
  return names.reduce(
    (code, name) => code.replaceAll(new RegExp(`(?<![.\\w])${name}\\(`, "g"), "require("),
    text.replaceAll(OWN_REQUIRE, "require"),
  );
}

/** None for one of Node's own modules, and for what cannot be found. */
function filesNamed(specifier: string, importer: string): string[] {
  try {
    const name = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier;
    return isBuiltin(name) ? [] : [createRequire(importer).resolve(name)];
  } catch {
    return [];
  }
}

function changedAt(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
}
