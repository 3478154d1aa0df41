// The source files that a task's code can have run. Where that cannot be told, the answer is all that the run has
// loaded: one file too many costs a miss, and one too few a wrong result.
import { hash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { BUILT_IN } from "../flow/definitions.ts";
import type { CodeRef } from "../flow/events.ts";
import { filesOfModule, withImports } from "../flow/python-imports.ts";
import { splitPythonModule, type PythonSetup } from "../flow/python.ts";
import { isInside } from "../system/confine.ts";
import { distDir } from "../system/installation.ts";
import { SOURCE_BINDING } from "../values/classes.ts";
import { tagged, type Encoded } from "../values/encoded.ts";
import { nodesOf, pickleOf } from "./call-key.ts";

const COMPILED_FROM = new RegExp(`^const ${SOURCE_BINDING} = (".*?");\\(globalThis`);
const COMPILED_IMPORT = /(?:from|import)\s*\(?\s*"(file:[^"]+)"/g;
const REQUIRE = /require\w*\(\s*["'](\.\.?\/[^"']+)["']/g;
const COMPUTED_IMPORT = /\b__load\(/;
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
  /** It may run files that nothing sees. */
  byPath?: boolean;
}

export class Sources {
  private readonly imports = new Map<string, Imports>();
  /** Of the files that this start has its own copy of. */
  private readonly kept = new Map<string, string>();
  /** Of those that are read from the disk, as they were when first met. */
  private readonly firstSeen = new Map<string, string>();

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
    const copy = copyOf(file, codeDir);
    const copied = fs.existsSync(copy);
    const sum = fs.existsSync(copied ? copy : file)
      ? hash("sha256", fs.readFileSync(copied ? copy : file))
      : "absent";
    if (copied) this.kept.set(file, sum);
    else if (!this.firstSeen.has(file)) this.firstSeen.set(file, sum);
    return sum;
  }

  /** Whether a file that has no copy was edited during this start, so that a warm worker may have either version. */
  edited(name: string): boolean {
    const file = path.resolve(this.python.setup.workspace, name);
    const sum = this.sum(name);
    const loaded = this.python.files.sums.get(name) ?? (this.kept.has(file) ? sum : this.firstSeen.get(file));
    return loaded !== sum;
  }

  loadsByPath(code: CodeRef): boolean {
    return this.importsOf(code).byPath === true;
  }

  /** For code that Node itself loaded, at some time since this process began. */
  touchedSinceStart(code: CodeRef): string[] {
    const { workspace } = this.python.setup;
    const changed = (name: string): number =>
      fs.statSync(path.resolve(workspace, name), { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
    return this.named(code).filter((name) => changed(name) > Date.now() - process.uptime() * 1000);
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
    const { workspace, codeDir, campaign } = this.python.setup;
    const { root, name } = splitPythonModule(module);
    const roots = [root, ...(campaign?.paths ?? []), workspace];
    let computed = false;
    let byPath = false;
    const files = withImports(filesOfModule(roots, name), roots, (file) => {
      const text = fs.readFileSync([copyOf(file, codeDir)].find(fs.existsSync) ?? file, "utf8");
      computed ||= PYTHON_COMPUTED_IMPORT.test(text);
      byPath ||= PYTHON_LOAD_BY_PATH.test(text);
      return text;
    });
    return { files, computed, byPath };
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
        this.kept.set(source, hash("sha256", fs.readFileSync(copyOf(source, path.dirname(file)))));
      imports.computed ||= COMPUTED_IMPORT.test(text);
      for (const [, url = ""] of text.matchAll(COMPILED_IMPORT))
        if (fs.existsSync(new URL(url))) loaded.add(fileURLToPath(url));
      for (const [, name = ""] of text.matchAll(REQUIRE))
        required(name, source ?? file).forEach((one) => loaded.add(one));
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

/** As the compiler and both keepers of Python's sources name it. */
function copyOf(file: string, codeDir: string): string {
  const { name, ext } = path.parse(file);
  return path.join(codeDir, `${name}-${hash("sha256", file).slice(0, 8)}.source${ext}`);
}

function compiledFrom(text: string): string | undefined {
  const quoted = COMPILED_FROM.exec(text)?.[1];
  return quoted === undefined ? undefined : (JSON.parse(quoted) as string);
}

function required(name: string, from: string): string[] {
  try {
    return [createRequire(from).resolve(name)];
  } catch {
    return [];
  }
}
