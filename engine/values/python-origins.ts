/**
 * Python's values in JavaScript. Each is read as the nearest type, and remembers what it was, so that it is that again
 * when it is passed on. Nothing here runs Python or reads a pickle.
 */
import { tagged, type BinaryNode, type Encoded, type PythonNode } from "./encoded.ts";
import { frameOf, rowOf } from "./python-frames.ts";

/** What only Python can open. It can be passed on. */
class PythonObject {
  constructor(
    readonly type: string,
    readonly repr: string,
    readonly digest: string,
  ) {
    Object.freeze(this);
  }

  toString(): string {
    return this.repr;
  }
}

/** Gives the node for the value as it is now. `contents` encodes it as JavaScript has it. */
type Origin = (contents: () => Encoded, lenient: boolean) => Encoded;

const origins = new WeakMap<object, Origin>();

/** What JavaScript cannot hold of a container: which numbers are floats or numpy's, and the order of numeric keys. */
export interface Details {
  scalars: Map<unknown, { node: Encoded; value: unknown }>;
  order?: string[];
}

const details = new WeakMap<object, Details>();

export function detailsOf(container: object): Details | undefined {
  return details.get(container);
}

function detailsFor(container: object): Details {
  const known = details.get(container) ?? { scalars: new Map() };
  details.set(container, known);
  return known;
}

/** Gives `value`, which `node` was read as. */
export function noteScalar(container: object, key: unknown, node: Encoded, value: unknown): unknown {
  const tag = typeof value === "object" ? undefined : tagged(node);
  if (tag?.$ === "python" || (tag?.$ === "number" && /[.e]/.test(tag.text)))
    detailsFor(container).scalars.set(key, { node, value });
  return value;
}

export function noteOrder(container: object, keys: string[]): void {
  if (Object.keys(container).some((key, index) => key !== keys[index])) detailsFor(container).order = keys;
}

/** A place that held a float still does, whatever number is in it now. */
export function scalarAt({ scalars }: Details, key: unknown, value: unknown): Encoded | undefined {
  const known = scalars.get(key);
  if (!known || Object.is(known.value, value)) return known?.node;
  const whole = Number.isSafeInteger(value) && !Object.is(value, -0);
  return whole && tagged(known.node)?.$ === "number"
    ? { $: "number", text: `${value as number}.0` }
    : undefined;
}

export function originOf(value: object): Origin | undefined {
  return origins.get(value);
}

/** Stands for a value that another process has encoded, and is encoded as just that. With a `refusal` it can only be shown. */
export function verbatim(node: Encoded, refusal?: Error): object {
  const value = {};
  origins.set(value, (_contents, lenient) => {
    if (refusal && !lenient) throw refusal;
    return node;
  });
  return value;
}

/** `read` decodes the value's nearest form, and `matches` says whether a value is still what that form gives. */
export function revive(
  node: PythonNode,
  read: (nearest: Encoded) => unknown,
  matches: (value: unknown, nearest: Encoded) => boolean,
): unknown {
  if (node.type === "pickle") {
    const object = new PythonObject(className(node), node.repr as string, node.digest as string);
    origins.set(object, () => node);
    return object;
  }
  const value = read(nearest(node));
  if (typeof value !== "object" || value === null || node.type === "keywords") return value;
  const { value: wrapped, ...about } = node;
  if (node.type === "ndarray") describeArray(value, node as Pick<BinaryNode, "shape" | "dtype">);
  // Where the nearest form is all of it, a change to that carries over. Elsewhere a change makes it plain data.
  if (wrapped !== undefined) origins.set(value, (contents) => ({ ...about, value: contents() }));
  else origins.set(value, (contents) => (matches(value, nearest(node)) ? node : contents()));
  return value;
}

/** Not enumerable, so that it still equals a plain array of the same items. */
export function describeArray<T extends object>(
  array: T,
  { shape, dtype }: Pick<BinaryNode, "shape" | "dtype">,
): T {
  for (const [key, value] of Object.entries({ shape: shape?.slice(), dtype }))
    if (value !== undefined) Object.defineProperty(array, key, { value, writable: true, configurable: true });
  return array;
}

/** The inverse of `describeArray`, which a user may also write by hand. */
export function arrayDescription(array: object): Pick<BinaryNode, "shape" | "dtype"> {
  const { shape, dtype } = array as Record<string, unknown>;
  if (!Array.isArray(shape) || !shape.every(Number.isSafeInteger)) return {};
  return { ...(typeof dtype === "string" && { dtype }), shape: [...(shape as number[])] };
}

export function className({ class: name, type }: PythonNode): string {
  return typeof name === "string" ? name.slice(name.indexOf(":") + 1) : type;
}

function nearest(node: PythonNode): Encoded {
  const frame = frameOf(node);
  if (frame) return Array.from({ length: frame.rows }, (_, row) => rowOf(node, frame, row));
  return node.type === "datetime" ? { $: "date", ms: node.ms ?? null } : (node.value ?? null);
}
