import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { cellsDir } from "../../loading/code-source.ts";
import { compilerFor, type Compiler } from "../../loading/compiler.ts";
import { threadState } from "../../running/thread/thread-state.ts";
import { makePrivateFolder } from "../../store/runs/workspace.ts";
import { messageOf } from "../../flow/errors.ts";
import { MODULE_BINDINGS, SOURCE_BINDING } from "../../values/classes.ts";

export type Namespace = Record<string, unknown>;

/** Imports files and packages for a notebook. Node never forgets a module, so an edited file gets a new folder. */
export class Importer {
  private generation = 0;

  /** `codeDir` is in the workspace, where a cluster's nodes can read it too. */
  constructor(
    private readonly workspace: string,
    private readonly notebook: string,
    private readonly codeDir: string,
  ) {}

  async import(specifier: string): Promise<Namespace> {
    if ([...this.compiler.sources].some(([file, sum]) => this.isUsers(file) && hasChanged(file, sum)))
      this.generation++;
    const { compiler } = this;
    const known = compiler.sources.size;
    try {
      // The folder gets copies of the user's code.
      if (specifier.startsWith(".") || path.isAbsolute(specifier))
        makePrivateFolder(this.workspace, this.codeDir);
      const url = await compiler.compileImport(specifier, this.notebook);
      if (url === specifier && !/^(file|data):/.test(url) && !process.getBuiltinModule(url))
        throw notFound(specifier);
      threadState.loading = true;
      return (await import(url)) as Namespace;
    } catch (error) {
      // A module that has failed would fail in the same way for ever, even once what it missed is there.
      if ([...compiler.sources.keys()].slice(known).some((file) => this.isUsers(file))) this.generation++;
      if (error instanceof Error) error.message = compiler.explain(messageOf(error));
      throw error;
    } finally {
      threadState.loading = false;
    }
  }

  private get compiler(): Compiler {
    return compilerFor(path.join(this.codeDir, String(this.generation)) + path.sep);
  }

  private isUsers(file: string): boolean {
    return path.dirname(file) !== cellsDir(this.notebook);
  }
}

/**
 * An error from a worker finds its class by name, and only if one module has it. So of the modules that
 * `identify` calls the same, only the latest keeps its classes on offer.
 */
export function retireOldModules(identify: (file: string) => string): void {
  const modules = Reflect.get(globalThis, Symbol.for(MODULE_BINDINGS)) as Map<
    string,
    (name: string) => unknown
  >;
  const seen = new Set<string>();
  for (const [url, lookUp] of [...modules].reverse()) {
    const file = lookUp(SOURCE_BINDING) as string;
    if (seen.has(identify(file))) modules.set(url, (name) => (name === SOURCE_BINDING ? file : undefined));
    seen.add(identify(file));
  }
}

function hasChanged(file: string, sum: string): boolean {
  return !fs.existsSync(file) || hash("sha256", fs.readFileSync(file, "utf8")) !== sum;
}

function notFound(specifier: string): Error {
  const fix = /^[./]/.test(specifier)
    ? "Check the path, which starts from the notebook's folder."
    : `Install it beside the notebook with: npm install ${/^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0]}`;
  return new Error(`"${specifier}" cannot be found. ${fix}`);
}
