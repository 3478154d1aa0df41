/** Finds a class again by its name, so that `instanceof` holds for a value from another thread. */
import { fileURLToPath } from "node:url";

export type AnyClass = abstract new (...args: never[]) => unknown;

/** Reads a top-level binding of a user's module. It throws when there is none. */
type Bindings = (name: string) => unknown;

export const MODULE_BINDINGS = "flowscope.moduleBindings";

// Compiled user modules add themselves here, and they import nothing to do it.
const holder = globalThis as Record<symbol, Map<string, Bindings> | undefined>;
const modules = holder[Symbol.for(MODULE_BINDINGS)] ?? new Map<string, Bindings>();
holder[Symbol.for(MODULE_BINDINGS)] = modules;

const known = new Map<string, AnyClass>(
  [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, AggregateError].map(
    (type) => [type.name, type],
  ),
);

export function registerClass(type: AnyClass): void {
  known.set(type.name, type);
}

/** The name under which a compiled module holds the path of the user's file. */
export const SOURCE_BINDING = "__flowscopeSource";

/** The user's own file behind a loaded module, whether we compiled it or not. */
export function sourceFileOf(url: string): string {
  return (modules.get(url)?.(SOURCE_BINDING) as string | undefined) ?? fileURLToPath(url);
}

/** The class that the module at `url` binds to `name` at its top level, exported or not. */
export function classInModule(url: string, name: string): AnyClass | undefined {
  const found = bindingIn(url, name);
  return typeof found === "function" && found.name === name ? (found as AnyClass) : undefined;
}

export function bindingIn(url: string, name: string): unknown {
  if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name)) return undefined;
  try {
    return modules.get(url)?.(name);
  } catch {
    return undefined;
  }
}

/** Nothing, when two loaded modules have different classes of that name: a guess could be wrong. */
export function findClass(name: string): AnyClass | undefined {
  const builtIn = known.get(name);
  if (builtIn) return builtIn;
  // A module's scope reaches the globals too, and those have hidden parts that a copy would lack.
  if (name in globalThis) return undefined;
  const found = new Set([...modules.keys()].map((url) => classInModule(url, name)));
  found.delete(undefined);
  return found.size === 1 ? [...found][0] : undefined;
}

const foreignLineages = new WeakMap<object, string[]>();

/** For a copy whose class this thread does not have: it is passed on under its true names. */
export function rememberLineage(copy: object, lineage: string[]): void {
  foreignLineages.set(copy, lineage);
}

/** The names of a value's class and its ancestors, nearest first. */
export function lineageOf(value: object): string[] {
  const foreign = foreignLineages.get(value);
  if (foreign) return foreign;
  const names: string[] = [];
  let link = Object.getPrototypeOf(value) as object | null;
  for (; link && Object.getPrototypeOf(link); link = Object.getPrototypeOf(link) as object | null) {
    names.push(Object.hasOwn(link, "constructor") ? link.constructor.name : "");
  }
  return names;
}
