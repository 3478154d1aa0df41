// Tells whether objects are still as they were when they were encoded, by comparing every field.
import { inspect, types } from "node:util";
import { tagged, type BinaryNode, type Encoded, type EncodedObject } from "./encoded.ts";
import { keysOf } from "./patch.ts";
import { valueTypes } from "./value-types.ts";

type Kind = "fields" | "items" | "entries" | "date" | "bytes";

/**
 * For each object in turn: itself, its kind, its prototype, how many contents it had, and those. It is one flat list,
 * since comparing is bound by memory. So two witnesses end to end are one too.
 */
export type Witness = unknown[];

const HEAD = 4;
const LONG_ARRAY = 1024;
const NO_ITEMS = { maxArrayLength: 0, depth: 0, customInspect: false };

/** Of one object, without those in it. Nothing for a type with state that cannot be compared here. */
export function witnessOf(value: object, node: Encoded): Witness | undefined {
  const kind = kindOf(value, node);
  if (kind === undefined) return undefined;
  const contents = contentsOf(value, kind, node);
  return [value, kind, Object.getPrototypeOf(value), contents.length].concat(contents);
}

export function holds(witness: Witness): boolean {
  for (let at = 0; at < witness.length; at = next(witness, at)) if (!isUnchanged(witness, at)) return false;
  return true;
}

export function objectsIn(witness: Witness): object[] {
  const objects: object[] = [];
  for (let at = 0; at < witness.length; at = next(witness, at)) objects.push(witness[at] as object);
  return objects;
}

function next(witness: Witness, at: number): number {
  return at + HEAD + (witness[at + 3] as number);
}

function kindOf(value: object, node: Encoded): Kind | undefined {
  // A hole would pass for undefined.
  if (Array.isArray(node)) return (value as unknown[]).includes(undefined) ? undefined : "items";
  const { $: tag, type, shape } = node as EncodedObject;
  if (tag === undefined || tag === "object") return "fields";
  if (tag === "custom") return valueTypes.get(type as string)?.byFields ? "fields" : undefined;
  if (tag === "map" || tag === "set") return "entries";
  if (tag === "binary") return ArrayBuffer.isView(value) && shape === undefined ? "bytes" : undefined;
  return tag === "date" ? tag : undefined;
}

/** What its node was made from. */
function contentsOf(value: object, kind: Kind, node: Encoded): unknown[] {
  if (kind === "bytes") return [(node as BinaryNode).bytes];
  if (kind === "date") return [(value as Date).getTime()];
  if (kind === "items") return value as unknown[];
  if (types.isSet(value)) return [...value];
  const contents: unknown[] = [];
  if (kind === "entries") {
    for (const [key, item] of value as Map<unknown, unknown>) contents.push(key, item);
    return contents;
  }
  const keys = tagged(node) ? Object.keys(value) : keysOf(node as EncodedObject);
  for (const key of keys) contents.push(key, (value as Record<string, unknown>)[key]);
  return contents;
}

function isUnchanged(witness: Witness, at: number): boolean {
  const value = witness[at] as object;
  const kind = witness[at + 1] as Kind;
  const start = at + HEAD;
  const end = next(witness, at);
  // An array is encoded alike whatever its class.
  if (kind !== "items" && Object.getPrototypeOf(value) !== witness[at + 2]) return false;
  switch (kind) {
    case "fields":
      return hasFields(value as Record<string, unknown>, witness, start, end);
    case "items":
      return (
        hasItems(value as unknown[], witness, start, end) && !hasNamedFields(value as unknown[], end - start)
      );
    case "bytes": {
      const { buffer, byteOffset, byteLength } = value as Uint8Array;
      const bytes = new Uint8Array(buffer, byteOffset, byteLength);
      return !("shape" in value) && Buffer.compare(bytes, witness[start] as Uint8Array) === 0;
    }
    default:
      return hasItems(contentsOf(value, kind, null), witness, start, end);
  }
}

/** `for…in` allocates nothing. */
function hasFields(value: Record<string, unknown>, witness: Witness, start: number, end: number): boolean {
  let at = start;
  for (const key in value) {
    if (!Object.prototype.hasOwnProperty.call(value, key)) continue;
    if (key !== witness[at] || !Object.is(value[key], witness[at + 1])) return false;
    at += 2;
  }
  return at === end;
}

function hasItems(items: unknown[], witness: Witness, start: number, end: number): boolean {
  if (items.length !== end - start) return false;
  for (let i = 0; i < items.length; i++) if (!Object.is(items[i], witness[start + i])) return false;
  return true;
}

/** For an array of which `present` items are no holes. */
export function hasNamedFields(array: unknown[], present: number): boolean {
  if (array.length === 0) return Object.keys(array).length > 0;
  // Only `inspect` can look for them without going through every item.
  const bare =
    array.length >= LONG_ARRAY && inspect(array, NO_ITEMS) === `[ ... ${array.length} more items ]`;
  return !bare && Object.values(array).length > present;
}
