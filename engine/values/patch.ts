// How one encoded value differs from an earlier one. The journal and the protocol have this form.
import type { Encoded, EncodedObject } from "./encoded.ts";

export type Sequence = Encoded[] | Uint8Array | string;

export type Patch =
  | { to: Encoded }
  | { parts: Part[] }
  /** `keys` patches the list of an object's keys. A key that is not in `fields` keeps its value. */
  | { keys?: Patch; fields: [key: string, patch: Patch][] };

/** A range of the earlier sequence, something new, or one of an earlier list's items with a change. */
export type Part = [start: number, end: number] | { add: Sequence } | { at: number; patch: Patch };

/** V8 sorts the keys of a large object each time that it is asked for them. */
const keyLists = new WeakMap<EncodedObject, string[]>();
const MIN_REMEMBERED_KEYS = 64;

export function keysOf(node: EncodedObject): string[] {
  return keyLists.get(node) ?? rememberKeys(node, Object.keys(node));
}

/** For whoever has just built `node` from `keys`. */
export function rememberKeys(node: EncodedObject, keys: string[]): string[] {
  if (keys.length >= MIN_REMEMBERED_KEYS) keyLists.set(node, keys);
  return keys;
}

/** `earlier` is left as it is, and shares with the result all that has not changed. */
export function applyPatch(earlier: Encoded, patch: Patch): Encoded {
  if ("to" in patch) return patch.to;
  if ("parts" in patch) return joinParts(earlier as Sequence, patch.parts);
  const object = earlier as EncodedObject;
  const keys = patch.keys ? (applyPatch(keysOf(object), patch.keys) as string[]) : keysOf(object);
  const patched: EncodedObject = {};
  for (const key of keys) patched[key] = object[key] as Encoded;
  for (const [key, field] of patch.fields) patched[key] = applyPatch(object[key] as Encoded, field);
  rememberKeys(patched, keys);
  return patched;
}

function joinParts(earlier: Sequence, parts: Part[]): Sequence {
  const pieces = parts.map((part) => {
    if (Array.isArray(part))
      return earlier instanceof Uint8Array ? earlier.subarray(...part) : earlier.slice(...part);
    return "add" in part ? part.add : [applyPatch(earlier[part.at] as Encoded, part.patch)];
  });
  if (typeof earlier === "string") return (pieces as string[]).join("");
  if (earlier instanceof Uint8Array) {
    const joined = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
    let offset = 0;
    for (const piece of pieces as Uint8Array[]) {
      joined.set(piece, offset);
      offset += piece.length;
    }
    return joined;
  }
  const items: Encoded[] = [];
  for (const piece of pieces as Encoded[][]) for (const item of piece) items.push(item);
  return items;
}

/** About the length of its JSON. Counting stops past `limit`, so that a huge value costs no more than a small one. */
export function weigh(node: Encoded | Patch, limit = Infinity): number {
  if (typeof node === "string") return node.length + 3;
  if (typeof node !== "object" || node === null) return Number.isInteger(node) ? 5 : 16;
  if (node instanceof Uint8Array) return node.length;
  let weight = 2;
  if (Array.isArray(node)) {
    for (let i = 0; i < node.length && weight <= limit; i++)
      weight += weigh(node[i] as Encoded, limit - weight);
    return weight;
  }
  for (const key of keysOf(node as EncodedObject)) {
    if (weight > limit) break;
    weight += key.length + 3 + weigh((node as EncodedObject)[key] as Encoded, limit - weight);
  }
  return weight;
}
