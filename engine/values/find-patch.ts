// Finds a patch in about the time of one pass. It is always right, and small for what programs do to their states:
// appending, inserting, deleting and changing in place. Parts that two values share cost nothing to compare.
import { bytesParts } from "./find-bytes-patch.ts";
import { isEncodedObject, type Encoded, type EncodedObject } from "./encoded.ts";
import { keysOf, type Part, type Patch } from "./patch.ts";

/** A shorter text or list is cheaper to give whole. */
const MIN_TEXT = 128;
const MIN_ITEMS = 4;
/** Of a longer list only every nth item is indexed, and so what has moved is found within n items. */
const MAX_INDEXED = 8192;
/** Where nothing matches, items are looked for in stretches, with gaps this many times as long. */
const GAP = 31;
const MIN_STRETCH = 64;
/** Numbers and words recur by chance, so it takes this many in a row to say that they have moved. */
const MOVED_ATOMS = 4;

/** Exactly, with the order of keys. */
export function isSame(a: Encoded | undefined, b: Encoded | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((x, i) => isSame(x, b[i]));
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  if (!isEncodedObject(b)) return false;
  const keys = keysOf(a);
  return isSame(keys, keysOf(b)) && keys.every((key) => isSame(a[key], b[key]));
}

/** Nothing if the two are the same. */
export function findPatch(earlier: Encoded, later: Encoded): Patch | undefined {
  if (earlier === later) return undefined;
  if (isEncodedObject(earlier) && isEncodedObject(later)) return objectPatch(earlier, later);
  let parts: Part[] = [];
  if (Array.isArray(earlier) && Array.isArray(later)) parts = listParts(earlier, later);
  else if (earlier instanceof Uint8Array && later instanceof Uint8Array) parts = bytesParts(earlier, later);
  else if (typeof earlier === "string" && typeof later === "string") parts = textParts(earlier, later);
  if (parts.every((part) => "add" in part)) return isSame(earlier, later) ? undefined : { to: later };
  const [first] = parts;
  const whole = Array.isArray(first) && first[0] === 0 && first[1] === (earlier as Encoded[]).length;
  return whole && parts.length === 1 ? undefined : { parts };
}

function objectPatch(earlier: EncodedObject, later: EncodedObject): Patch | undefined {
  const names = keysOf(later);
  const keys = findPatch(keysOf(earlier), names);
  const fields: [string, Patch][] = [];
  let replaced = 0;
  for (const key of names) {
    const [before, value] = [earlier[key], later[key] as Encoded];
    if (before === value) continue;
    const patch = Object.hasOwn(earlier, key) ? findPatch(before as Encoded, value) : { to: value };
    if (patch) fields.push([key, patch]);
    if (patch && "to" in patch) replaced++;
  }
  if (!keys && fields.length === 0) return undefined;
  if (replaced === names.length) return { to: later };
  return keys ? { keys, fields } : { fields };
}

function textParts(earlier: string, later: string): Part[] {
  if (earlier.length < MIN_TEXT || !later.startsWith(earlier)) return [];
  return [[0, earlier.length], { add: later.slice(earlier.length) }];
}

function listParts(earlier: Encoded[], later: Encoded[]): Part[] {
  const parts: Part[] = [];
  const places = new Places(earlier);
  /** The earlier item that the next one is expected to be. */
  let next = 0;
  let misses = 0;
  for (let index = 0; index < later.length;) {
    const start = next;
    while (index < later.length && isSame(earlier[next], later[index])) {
      index++;
      next++;
    }
    if (next > start) parts.push([start, next]);
    misses = next > start ? 0 : misses + 1;
    if (index === later.length) break;
    const item = later[index] as Encoded;
    const appended = next >= earlier.length && index >= earlier.length;
    const inPlace = isSame(earlier[next + 1], later[index + 1]);
    const moved =
      appended || inPlace || earlier.length < MIN_ITEMS ? undefined : places.find(later, index, misses);
    if (moved !== undefined) {
      next = moved;
      continue;
    }
    const inserted = !inPlace && index + 1 < later.length && isSame(earlier[next], later[index + 1]);
    const patch = inserted || next >= earlier.length ? undefined : findPatch(earlier[next] as Encoded, item);
    const last = parts.at(-1);
    if (patch && !("to" in patch)) parts.push({ at: next, patch });
    else if (last && "add" in last) (last.add as Encoded[]).push(item);
    else parts.push({ add: [item] });
    index++;
    if (!inserted) next++;
  }
  return parts;
}

/** Where a list has each of its items. It is indexed only once something seems to have moved. */
class Places {
  private byPrint: Map<number, number> | undefined;

  constructor(private readonly items: Encoded[]) {}

  /** `misses` is how many items in a row have had no match. */
  find(later: Encoded[], index: number, misses: number): number | undefined {
    const { items } = this;
    if (isSame(items[index], later[index])) return index;
    const stride = Math.ceil(items.length / MAX_INDEXED);
    if (Math.floor(misses / (MIN_STRETCH + stride)) % (GAP + 1) !== 0) return undefined;
    if (!this.byPrint) {
      this.byPrint = new Map();
      for (let at = items.length - 1; at >= 0; at -= stride) this.byPrint.set(printAt(items, at), at);
    }
    const place = this.byPrint.get(printAt(later, index));
    return place !== undefined && isSame(items[place], later[index]) ? place : undefined;
  }
}

function printAt(items: Encoded[], index: number): number {
  const end = Math.min(items.length, index + (typeof items[index] === "object" ? 1 : MOVED_ATOMS));
  let print = 0;
  for (let at = index; at < end; at++) print = mix(print, printOf(items[at] as Encoded));
  return print;
}

const prints = new WeakMap<object, number>();
const float = new Float64Array(1);
const words = new Int32Array(float.buffer);

/** A quick hash. Two values that share it only make a patch longer. */
function printOf(node: Encoded): number {
  if (typeof node !== "object" || node === null) return contentPrint(node);
  const print = prints.get(node) ?? contentPrint(node);
  prints.set(node, print);
  return print;
}

function contentPrint(node: Encoded): number {
  if (typeof node === "string" || node instanceof Uint8Array) {
    const stride = 1 + (node.length >> 7);
    let print = node.length;
    for (let at = 0; at < node.length; at += stride)
      print = mix(print, typeof node === "string" ? node.charCodeAt(at) : (node[at] as number));
    return print;
  }
  if (typeof node === "object" && node !== null)
    return Object.values(node).reduce((print: number, child) => mix(print, contentPrint(child)), 1);
  float[0] = Number(node);
  return mix(words[0] as number, words[1] as number);
}

/** Within 30 bits, which V8 holds without an allocation. */
function mix(print: number, word: number): number {
  const product = Math.imul(Math.imul(print, 31) ^ word, 0x9e3779b1);
  return (product ^ (product >>> 15)) & 0x3fffffff;
}
