/**
 * A value as a tree that any thread, process or file can carry. Plain JSON stands for itself; everything
 * else is an object whose `$` names its type. Raw bytes appear only inside a `binary` node.
 */
export type Encoded = null | boolean | number | string | Uint8Array | Encoded[] | EncodedObject;

export interface EncodedObject {
  [key: string]: Encoded;
}

export type Entries = [string, Encoded][];

export type Tagged =
  | { $: "undefined" }
  | { $: "hole" }
  | { $: "number"; text: string }
  | { $: "bigint"; text: string }
  | { $: "boxed"; value: Encoded }
  | { $: "date"; ms: Encoded }
  | { $: "regexp"; source: string; flags: string }
  | BinaryNode
  | { $: "map"; entries: [Encoded, Encoded][] }
  | { $: "set"; items: Encoded[] }
  | { $: "array"; items: Encoded[]; entries: Entries }
  | { $: "object"; class: string | null; entries: Entries }
  | ErrorNode
  | PythonNode
  | { $: "custom"; type: string; data: Encoded }
  | { $: "future"; index: number }
  | { $: "shared"; id: number; value: Encoded }
  | { $: "ref"; id: number }
  | { $: "opaque"; text: string };

export type BinaryNode = {
  $: "binary";
  type: string;
  bytes: Uint8Array;
  /** For one of numpy's arrays, in C order. */
  shape?: number[];
  dtype?: string;
};

/** A value that only Python has as such. docs/protocol.md has the fields of each type. */
export type PythonNode = { $: "python"; type: string; [field: string]: Encoded };

export type ErrorNode = {
  $: "error";
  /** The class's name and those of its ancestors, nearest first. */
  lineage: string[];
  name: string;
  message: string;
  stack: string | null;
  entries: Entries;
  /** Own properties that do not enumerate, such as `cause`. */
  hidden: Entries;
};

export const UNDEFINED: Tagged = { $: "undefined" };

export function isEncodedObject(node: Encoded): node is EncodedObject {
  return typeof node === "object" && node !== null && !Array.isArray(node) && !ArrayBuffer.isView(node);
}

export function tagged(node: Encoded): Tagged | undefined {
  return isEncodedObject(node) && "$" in node ? (node as Tagged) : undefined;
}

/** The same node with `visit` applied to each direct child. A leaf comes back as it is. */
export function mapChildren(node: Encoded, visit: (child: Encoded) => Encoded): Encoded {
  if (Array.isArray(node)) return node.map((child) => visit(child));
  if (!isEncodedObject(node)) return node;
  const mapped: EncodedObject = {};
  for (const [key, child] of Object.entries(node)) mapped[key] = visit(child);
  return mapped;
}

/** Writes shared objects out in each place, for readers that care about content and not identity. */
export function unshare(root: Encoded): Encoded {
  const finished = new Map<number, Encoded>();
  const visit = (node: Encoded): Encoded => {
    const tag = tagged(node);
    if (tag?.$ === "ref") return finished.get(tag.id) ?? { $: "opaque", text: "[circular]" };
    if (tag?.$ !== "shared") return mapChildren(node, visit);
    const value = visit(tag.value);
    finished.set(tag.id, value);
    return value;
  };
  return visit(root);
}

const SHORT_TEXT = 200;
const SHORT_LIST = 16;

function isAtom(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  return typeof value === "string"
    ? value.length <= SHORT_TEXT
    : typeof value === "boolean" || value === null;
}

/** A small piece of plain JSON, or a short list of such: most tasks' values, which every layer takes as they are. */
export function isSimple(value: unknown): boolean {
  if (!Array.isArray(value)) return isAtom(value);
  if (value.length > SHORT_LIST) return false;
  for (let i = 0; i < value.length; i++) if (!isAtom(value[i])) return false;
  return true;
}
