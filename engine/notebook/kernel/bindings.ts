import { preview } from "../outputs/tree.ts";
import type { CellRequest, Variable } from "./messages.ts";

export interface Binding {
  by: CellRequest;
  get(): unknown;
  set?: ((value: unknown) => void) | undefined;
  /** Called when another cell declares the name. */
  replaced?: (() => void) | undefined;
  /** How a module cell imports it. A variable that only this process has is `plain`, or a module's `private` one. */
  origin: { kind: "import" | "export"; specifier: string; exported: string } | { kind: "plain" | "private" };
}

/** The names that last from cell to cell. */
export class Bindings {
  private readonly byName = new Map<string, Binding>();
  /** The names that each execution's code mentions. */
  private readonly reads = new WeakMap<CellRequest, string[]>();
  /** Those that its functions look up when they are called. */
  private readonly deferred = new WeakMap<CellRequest, string[]>();

  /** What compiled cells reach these names through. */
  readonly scope: object = new Proxy(Object.create(null) as object, {
    get: (_, name: string) => this.require(name).get(),
    set: (_, name: string, value) => {
      const { set } = this.require(name);
      if (!set) throw new TypeError(`${name} is a constant. Declare it again, or declare it with let.`);
      set(value);
      return true;
    },
  });

  get(name: string): Binding | undefined {
    return this.byName.get(name);
  }

  /** Whether cells see something under this name that a global must not hide. */
  has(name: string): boolean {
    return (this.byName.get(name)?.origin.kind ?? "private") !== "private";
  }

  set(name: string, binding: Binding): void {
    const old = this.get(name);
    const sameCell = old?.by.cell === binding.by.cell;
    if (binding.origin.kind === "private" && this.has(name) && !sameCell) return;
    this.byName.set(name, binding);
    if (!sameCell) old?.replaced?.();
  }

  noteDeferred(request: CellRequest, names: string[]): void {
    this.deferred.set(request, names);
  }

  /** Gives the executions that it depends on. A package is the same whichever cell imported it. */
  noteReads(request: CellRequest, names: string[]): number[] {
    this.reads.set(request, names);
    const counts = [...this.reachable(names, true)].flatMap((name) => {
      const { by, origin } = this.byName.get(name) ?? {};
      const packaged = origin?.kind === "import" && !origin.specifier.startsWith(".");
      return !by || packaged || by.cell === request.cell ? [] : [by.count];
    });
    return [...new Set(counts)];
  }

  /** These names, and all that the functions behind them may use. */
  reachable(names: string[], onlyDeferred = false): Set<string> {
    const found = new Set(names);
    for (const name of found) {
      const { by, origin } = this.byName.get(name) ?? {};
      if (!by || origin?.kind !== "plain") continue;
      for (const next of [...((!onlyDeferred && this.reads.get(by)) || []), ...(this.deferred.get(by) ?? [])])
        found.add(next);
    }
    return found;
  }

  /** Those that this execution may have changed. */
  variables(request: CellRequest): Variable[] {
    const touched = this.reachable(this.reads.get(request) ?? []);
    return [...this.byName].flatMap(([name, binding]) => {
      const listed = binding.origin.kind === "plain" || binding.origin.kind === "export";
      if (!listed || (binding.by !== request && !touched.has(name))) return [];
      return [{ name, cell: binding.by.cell, ...summarize(binding) }];
    });
  }

  private require(name: string): Binding {
    const binding = this.byName.get(name);
    if (binding) return binding;
    if (!(name in globalThis)) throw new ReferenceError(`${name} is not defined`);
    return { get: () => Reflect.get(globalThis, name) } as Binding;
  }
}

function summarize(binding: Binding): Pick<Variable, "type" | "preview"> {
  try {
    const value = binding.get();
    if (typeof value === "function") return { type: "function", preview: `${value.name}(…)` };
    if (typeof value !== "object" || value === null) return { type: typeof value, preview: preview(value) };
    const { length, size = length } = value as { length?: unknown; size?: unknown };
    const type = String(value.constructor?.name ?? "Object");
    return { type: typeof size === "number" ? `${type}(${size})` : type, preview: preview(value) };
  } catch (error) {
    return { type: "", preview: `[unreadable: ${String(error)}]` };
  }
}
