import path from "node:path";
import { pathToFileURL } from "node:url";
import type TS from "typescript";
import {
  capturedReferences,
  declaredNames,
  freeReferences,
  importsOf,
  isBareObject,
  isDeferred,
  isModuleCell,
  plainVariableMessage,
  lineOf,
  parseCell,
  syntaxErrorOf,
} from "../language/cell-names.ts";
import { ts } from "../language/typescript.ts";
import { stream } from "../document/output-log.ts";
import { Bindings } from "./bindings.ts";
import type { CellErrors } from "./cell-error.ts";
import { currentExecution, Interrupted, send } from "./execution.ts";
import { retireOldModules, type Importer, type Namespace } from "./importer.ts";
import type { CellRequest } from "./messages.ts";
import { importLine, keepModule, moduleText, VALUE } from "./module-cell.ts";
import { compilePlainCell } from "./plain-cell.ts";

interface ModuleCell {
  request: CellRequest;
  text: string;
  /** The first use of each name that it neither declares nor imports. */
  needs: Map<string, number>;
  /** The imports that it was last loaded with. */
  links?: string;
  /** Its own names that its functions use. */
  captured: Set<string>;
}

/** Runs cells, and keeps what they leave for each other. */
export class Evaluator {
  readonly bindings = new Bindings();
  /** By the path of each kept file that was loaded. */
  private readonly modules = new Map<string, ModuleCell>();

  constructor(
    private readonly notebook: string,
    private readonly importer: Importer,
    private readonly errors: CellErrors,
    private readonly flag: Int32Array,
  ) {}

  /** Gives the value of the cell's last line. */
  async evaluate(request: CellRequest): Promise<unknown> {
    const file = parseCell(isBareObject(request.source) ? `(${request.source})` : request.source);
    const mistake = syntaxErrorOf(file);
    if (mistake) throw this.errors.through(new SyntaxError(mistake.message), request, mistake.line);
    const imported = new Set(importsOf(file).flatMap(({ names }) => names.map(({ local }) => local)));
    const uses = freeReferences(file);
    const needs = new Map(
      uses.toReversed().flatMap((use) => (imported.has(use.text) ? [] : [[use.text, lineOf(use)] as const])),
    );
    this.reportUses(request, needs);
    await this.relink([...needs.keys()], new Set([request.cell]));
    if (isModuleCell(file)) {
      const captured = new Set(capturedReferences(file).map(({ text }) => text));
      return this.runModule(file, { request, text: moduleText(file, this.notebook), needs, captured });
    }
    await this.bindImports(file, request);
    return this.runPlain(file, request, uses);
  }

  private runPlain(file: TS.SourceFile, request: CellRequest, uses: TS.Identifier[]): Promise<unknown> {
    const { bindings, errors, notebook } = this;
    // A name that nobody has declared yet may be, by the time that a function of this cell uses it.
    const shared = uses.filter(
      ({ text, parent }) => bindings.has(text) || !(text in globalThis || ts.isTypeOfExpression(parent)),
    );
    const filename = `<cell ${request.count}>`;
    const captured = capturedReferences(file);
    const deferred = [...uses.filter(isDeferred), ...captured].map(({ text }) => text);
    bindings.noteDeferred(request, deferred);
    const compiled = compilePlainCell(file, shared, captured, filename);
    const { flag } = this;
    let own = {};
    const follow = (name: string): object =>
      Object.defineProperty(own, name, {
        configurable: true,
        get: () => Reflect.get(bindings.scope, name),
        set(value: unknown) {
          Reflect.set(bindings.scope, name, value);
        },
      });
    errors.register(filename, request, compiled.lineAt);
    return compiled.run({
      scope: bindings.scope,
      capture(accessors) {
        own = accessors;
        return own;
      },
      flag,
      halt() {
        Atomics.store(flag, 0, 2);
        throw new Interrupted();
      },
      wait: (value, line) =>
        (currentExecution.getStore()?.race(value) ?? Promise.resolve(value)).catch((error: unknown) => {
          throw errors.through(error, request, line);
        }),
      keep: (name, get, set) =>
        bindings.set(name, {
          by: request,
          get,
          set,
          replaced: () => follow(name),
          origin: { kind: "plain" },
        }),
      load: (specifier) => this.import(String(specifier)),
      meta: { url: pathToFileURL(notebook).href, filename: notebook, dirname: path.dirname(notebook) },
    });
  }

  private async runModule(file: TS.SourceFile, module: ModuleCell): Promise<unknown> {
    const { request } = module;
    await this.bindImports(file, request);
    const namespace = await this.load(module);
    for (const { name, kind } of declaredNames(file)) {
      if (kind === "type" || name in namespace) continue;
      const get = (): never => {
        throw new ReferenceError(
          `${name} is private to cell ${request.position}, which has export. Export it too.`,
        );
      };
      this.bindings.set(name, { by: request, get, origin: { kind: "private" } });
    }
    if ("default" in namespace) {
      const note = "Other cells cannot name a default export. Write: export const NAME = …\n";
      currentExecution.getStore()?.emit(stream("stderr", note));
    }
    return namespace[VALUE];
  }

  /** With `only`, it leaves alone the names that other cells have declared since. */
  private async load(module: ModuleCell, only?: CellRequest): Promise<Namespace> {
    const { request, text } = module;
    const links = this.linksOf(module);
    const specifier = keepModule(this.notebook, `${text}\n${links}`, this.modules);
    this.modules.set(specifier, { ...module, links });
    this.errors.register(specifier, request);
    const namespace = await this.import(specifier);
    for (const name of Object.keys(namespace)) {
      if (name === "default" || name === VALUE || (only && this.bindings.get(name)?.by !== only)) continue;
      const origin = { kind: "export", specifier, exported: name } as const;
      // Workers load the module as it is, so its functions cannot follow, and the cell is marked.
      const replaced = (): void => {
        if (module.captured.has(name)) send({ t: "outdated", count: request.count, why: "stale" });
      };
      this.bindings.set(name, { by: request, get: () => namespace[name], replaced, origin });
    }
    return namespace;
  }

  private linksOf({ needs, request }: ModuleCell): string {
    const lines = [...needs].flatMap(([name, line]) => {
      const { origin, by } = this.bindings.get(name) ?? {};
      if (!origin || by?.cell === request.cell || (origin.kind === "private" && name in globalThis))
        return [];
      if ("specifier" in origin) return [`${importLine(name, origin)}\n`];
      throw this.errors.through(new ReferenceError(plainVariableMessage(name)), request, line);
    });
    return lines.length === 0 ? "" : `\n// From the notebook's other cells.\n${lines.sort().join("")}`;
  }

  /** Loads again the module cells behind these names whose own imports have been replaced. They only define things. */
  private async relink(names: string[], seen: Set<string>): Promise<void> {
    for (const name of this.bindings.reachable(names)) {
      const { origin } = this.bindings.get(name) ?? {};
      const module = origin?.kind === "export" ? this.modules.get(origin.specifier) : undefined;
      if (!module || seen.has(module.request.cell)) continue;
      seen.add(module.request.cell);
      await this.relink([...module.needs.keys()], seen);
      if (this.linksOf(module) === module.links) continue;
      await this.load(module, module.request);
      this.reportUses(module.request, module.needs);
    }
  }

  private reportUses(request: CellRequest, needs: ModuleCell["needs"]): void {
    send({ t: "uses", count: request.count, uses: this.bindings.noteReads(request, [...needs.keys()]) });
  }

  private async bindImports(file: TS.SourceFile, request: CellRequest): Promise<void> {
    for (const { specifier, line, names } of importsOf(file)) {
      const namespace = await this.import(specifier).catch((error: unknown) => {
        throw this.errors.through(error, request, line);
      });
      for (const { local, exported } of names) {
        // A missing name may be a type, so it is an error only when it is used as a value.
        const get = (): unknown => {
          if (exported === "*" || exported in namespace)
            return exported === "*" ? namespace : namespace[exported];
          throw new SyntaxError(`"${specifier}" has no export named "${exported}".`);
        };
        this.bindings.set(local, { by: request, get, origin: { kind: "import", specifier, exported } });
      }
    }
  }

  private async import(specifier: string): Promise<Namespace> {
    const namespace = await this.importer.import(specifier);
    retireOldModules((file) => this.modules.get(file)?.request.cell ?? file);
    if (currentExecution.getStore()?.interrupted) throw new Interrupted();
    return namespace;
  }
}
