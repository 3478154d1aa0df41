import { numbersIn } from "./binary.ts";
import { encode } from "./encode.ts";
import { isEncodedObject, tagged, type Encoded, type Entries, type PythonNode } from "./encoded.ts";
import type { PathPart } from "./path.ts";
import { ndArrayOf, type NdArray } from "./python-arrays.ts";
import { frameOf, rowOf } from "./python-frames.ts";
import { className } from "./python-origins.ts";

export type ValueKind =
  | "nothing"
  | "boolean"
  | "number"
  | "string"
  | "date"
  | "list"
  | "record"
  | "error"
  | "other";

/** One uniform look at an unshared node, so that previews, paging and diffs need not know every type. */
export interface Shape {
  kind: ValueKind;
  /** A leaf's whole text, or a container's type: `Map`, `Float64Array`, and "" for the plain ones. */
  text: string;
  size: number;
  child(index: number): [PathPart, Encoded];
}

const leaf = (kind: ValueKind, text: string): Shape => ({ kind, text, size: 0, child: () => [0, null] });

const list = (text: string, items: Encoded[]): Shape => ({
  kind: "list",
  text,
  size: items.length,
  child: (index) => [index, items[index] ?? null],
});

const record = (text: string, entries: Entries, kind: ValueKind = "record"): Shape => ({
  kind,
  text,
  size: entries.length,
  child: (index) => entries[index] ?? ["", null],
});

export function shapeOf(node: Encoded): Shape {
  if (node === null) return leaf("nothing", "null");
  if (typeof node === "string") return leaf("string", node);
  if (typeof node === "number") return leaf("number", String(node));
  if (typeof node === "boolean") return leaf("boolean", String(node));
  if (Array.isArray(node)) return list("", node);
  if (!isEncodedObject(node)) return shapeOf({ $: "binary", type: "Uint8Array", bytes: node });
  const tag = tagged(node);
  if (!tag) return record("", Object.entries(node));
  switch (tag.$) {
    case "undefined":
      return leaf("nothing", "undefined");
    case "hole":
      return leaf("nothing", "empty");
    case "number":
      return leaf("number", tag.text);
    case "bigint":
      return leaf("number", `${tag.text}n`);
    case "date":
      return leaf("date", typeof tag.ms === "number" ? new Date(tag.ms).toISOString() : "Invalid Date");
    case "regexp":
      return leaf("other", `/${tag.source}/${tag.flags}`);
    case "opaque":
      return leaf("other", tag.text);
    case "future":
      return leaf("other", `[result of dependency ${tag.index + 1}]`);
    case "ref":
      return leaf("other", "[circular]");
    case "boxed":
    case "shared":
      return shapeOf(tag.value);
    case "set":
      return list("Set", tag.items);
    case "array":
      return list("", tag.items);
    case "object":
      return record(tag.class ?? "", tag.entries);
    case "custom":
      return { ...shapeOf(tag.data), text: tag.type };
    case "error":
      return record(tag.name, [["message", tag.message], ...tag.entries, ...tag.hidden], "error");
    case "map":
      return tag.entries.every(([key]) => typeof key === "string")
        ? record("Map", tag.entries as Entries)
        : list("Map", tag.entries);
    case "python":
      return pythonShape(tag);
    case "binary": {
      const array = ndArrayOf(tag);
      if (array) return arrayShape(array);
      const numbers = numbersIn(tag.type, tag.bytes);
      return { kind: "list", text: tag.type, size: numbers.length, child: (i) => [i, encode(numbers[i])] };
    }
  }
}

function pythonShape(node: PythonNode): Shape {
  if (node.type === "pickle") return leaf("other", node.repr as string);
  if (node.type === "datetime") return leaf("date", node.text as string);
  const [array, frame] = [ndArrayOf(node), frameOf(node)];
  if (array) return arrayShape(array);
  if (frame) {
    const text = `${node.type} ${frame.rows}×${frame.columns.length}`;
    return { kind: "list", text, size: frame.rows, child: (row) => [row, rowOf(node, frame, row)] };
  }
  const inner = shapeOf(node.value ?? null);
  if (!isContainer(inner) || node.type === "keywords") return inner;
  return { ...inner, text: node.type === "Atoms" ? `Atoms ${node.formula as string}` : className(node) };
}

function arrayShape(array: NdArray): Shape {
  const [size] = array.shape;
  if (size === undefined) return shapeOf(array.item(0));
  return {
    kind: "list",
    text: `${array.dtype} ${array.shape.join("×")}`,
    size,
    child: (i) => [i, array.item(i)],
  };
}

export function isContainer(shape: Shape): boolean {
  return shape.kind === "list" || shape.kind === "record" || shape.kind === "error";
}

export function childrenOf(shape: Shape, from = 0, count = shape.size): [PathPart, Encoded][] {
  const length = Math.max(0, Math.min(count, shape.size - from));
  return Array.from({ length }, (_, i) => shape.child(from + i));
}
