// What an encoder remembers of a value that it will meet again, so that it can give the same nodes for the same parts.
//
// Nothing is assumed of the code that ran in between. A part keeps its node only after every field of every object in
// it has been compared with its snapshot, so a change in place, at any depth, is seen.
import { inspect, types } from "node:util";
import { tagged, type BinaryNode, type Encoded, type EncodedObject } from "./encoded.ts";
import { VALUE_LIMITS, type Measure } from "./limits.ts";
import { keysOf } from "./patch.ts";
import { valueTypes } from "./value-types.ts";

type Used = Record<Measure, number>;
type Kind = "fields" | "items" | "entries" | "date" | "bytes";

/** One object, as it was when it was encoded. */
class Snapshot {
  /** Undefined where it has to be encoded again. */
  node: Encoded | undefined;
  kind: Kind = "fields";
  prototype: unknown;
  contents: unknown[] = NONE;
  children: Snapshot[] = NONE;
  /** Its empty lists and objects, of which a message has four. This snapshot stands for them too. */
  empties: object[] = NONE;
  /** Something in it is shared, or is of a type whose changes cannot be seen. */
  spoiled = false;
  /** In the order of the latest pass that gave it. */
  place = 0;
  elements = 0;
  characters = 0;
  bytes = 0;

  constructor(
    readonly value: object,
    readonly depth: number,
    /** The latest pass that has met it. */
    public pass: number,
  ) {}
}

const NONE: never[] = [];
const LONG_ARRAY = 1024;
const NO_ITEMS = { maxArrayLength: 0, depth: 0, customInspect: false };

/** V8's weak maps come to a crawl at about two million keys. */
const MAX_REMEMBERED = 500_000;

export class TooManyObjects extends Error {}

export class Snapshots {
  private readonly byValue = new WeakMap<object, Snapshot>();
  private pass = 0;
  /** How many objects this pass has met. */
  private met = 0;
  /** The snapshots that this pass has given, and the one before it. Most come in the same order again. */
  private order: Snapshot[] = [];
  private earlierOrder: Snapshot[] = [];
  private expected = 0;
  /** That of the object which is being encoded. */
  private open: Snapshot | undefined;

  /** Begins a pass over a value, in which the `shared` objects are to be marked as such. */
  begin(shared: Iterable<object> = []): void {
    this.pass++;
    this.met = 0;
    this.earlierOrder = this.order;
    this.order = [];
    this.expected = 0;
    this.open = undefined;
    for (const value of shared) this.forget(value);
  }

  /** Whether this pass has met it. */
  has(value: object): boolean {
    return this.find(value)?.pass === this.pass;
  }

  /** The object that is being encoded has a node that depends on more than its contents. */
  spoil(): void {
    if (this.open) this.open.spoiled = true;
  }

  /** The node that it had, if it would get the same again. It then counts as met, and towards `used`. */
  reuse(value: object, depth: number, used: Used): Encoded | undefined {
    const snapshot = this.find(value);
    if (snapshot?.value !== value) return undefined;
    this.expected = snapshot.place + 1;
    if (snapshot.depth !== depth || !this.stands(snapshot)) return undefined;
    const { elements, characters, bytes } = snapshot;
    const fits =
      used.elements + elements <= VALUE_LIMITS.elements &&
      used.characters + characters <= VALUE_LIMITS.characters &&
      used.bytes + bytes <= VALUE_LIMITS.bytes;
    if (!fits) return undefined;
    used.elements += elements;
    used.characters += characters;
    used.bytes += bytes;
    this.meet(snapshot);
    snapshot.place = this.order.push(snapshot) - 1;
    this.adopt(snapshot);
    return snapshot.node;
  }

  /** `write` encodes it, and adds to `used`. */
  take(value: object, depth: number, used: Used, write: () => Encoded): Encoded {
    this.met++;
    if (this.met > MAX_REMEMBERED) throw new TooManyObjects();
    const { open } = this;
    const { elements, characters, bytes } = used;
    const snapshot = new Snapshot(value, depth, this.pass);
    this.forget(value);
    this.byValue.set(value, snapshot);
    snapshot.place = this.order.push(snapshot) - 1;
    this.open = snapshot;
    const node = write();
    this.open = open;
    const kind = snapshot.spoiled ? undefined : kindOf(value, node);
    if (kind === undefined) {
      snapshot.children = NONE;
      this.spoil();
      return node;
    }
    if (open && isEmpty(value)) {
      this.order.pop();
      open.empties = appended(open.empties, value);
      return node;
    }
    snapshot.node = node;
    snapshot.kind = kind;
    snapshot.prototype = Object.getPrototypeOf(value);
    snapshot.contents = trimmed(contentsOf(value, kind, node));
    // The object that a type's `write` has made is in nobody's hands, and so cannot change.
    const { children, empties } = (tagged(node)?.$ === "custom" && snapshot.children[0]) || snapshot;
    snapshot.children = trimmed(children);
    snapshot.empties = trimmed(empties);
    for (const empty of empties) this.byValue.set(empty, snapshot);
    snapshot.elements = used.elements - elements;
    snapshot.characters = used.characters - characters;
    snapshot.bytes = used.bytes - bytes;
    this.adopt(snapshot);
    return node;
  }

  /** A guess spares most look-ups. Only a value's latest snapshot has a node. */
  private find(value: object): Snapshot | undefined {
    const guess = this.earlierOrder[this.expected];
    return guess?.value === value && guess.node !== undefined ? guess : this.byValue.get(value);
  }

  private forget(value: object): void {
    const snapshot = this.byValue.get(value);
    if (snapshot) snapshot.node = undefined;
  }

  private adopt(child: Snapshot): void {
    if (this.open) this.open.children = appended(this.open.children, child);
  }

  private stands(snapshot: Snapshot): boolean {
    if (snapshot.node === undefined || snapshot.pass === this.pass) return false;
    let stands = isUnchanged(snapshot) && snapshot.empties.every(isEmpty);
    const { children } = snapshot;
    for (let i = 0; stands && i < children.length; i++) stands = this.stands(children[i] as Snapshot);
    // So that the objects around it, which are looked at next, do not each compare it again.
    if (!stands) snapshot.node = undefined;
    return stands;
  }

  private meet(snapshot: Snapshot): void {
    this.met += 1 + snapshot.empties.length;
    snapshot.pass = this.pass;
    const { children } = snapshot;
    for (let i = 0; i < children.length; i++) this.meet(children[i] as Snapshot);
  }
}

function appended<T>(list: T[], item: T): T[] {
  if (list === NONE) return [item];
  list.push(item);
  return list;
}

/** A copy has no room to grow, and comparing is bound by memory. */
function trimmed<T>(list: T[]): T[] {
  return list.length === 0 ? NONE : list.slice();
}

/** What its node was made from. Nothing for a type with state that cannot be compared here. */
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

function contentsOf(value: object, kind: Kind, node: Encoded): unknown[] {
  if (kind === "bytes") return NONE;
  if (kind === "date") return [(value as Date).getTime()];
  if (kind === "items" || types.isSet(value)) return [...(value as unknown[])];
  const contents: unknown[] = [];
  if (kind === "entries") {
    for (const [key, item] of value as Map<unknown, unknown>) contents.push(key, item);
    return contents;
  }
  const keys = tagged(node) ? Object.keys(value) : keysOf(node as EncodedObject);
  for (const key of keys) contents.push(key, (value as Record<string, unknown>)[key]);
  return contents;
}

function isUnchanged(snapshot: Snapshot): boolean {
  const { value, kind, prototype, contents } = snapshot;
  // An array is encoded alike whatever its class.
  if (kind !== "items" && Object.getPrototypeOf(value) !== prototype) return false;
  switch (kind) {
    case "fields":
      return hasFields(value as Record<string, unknown>, contents);
    case "items":
      return hasItems(value as unknown[], contents) && !hasNamedFields(value as unknown[], contents.length);
    case "bytes": {
      const { buffer, byteOffset, byteLength } = value as Uint8Array;
      const bytes = new Uint8Array(buffer, byteOffset, byteLength);
      return !("shape" in value) && Buffer.compare(bytes, (snapshot.node as BinaryNode).bytes) === 0;
    }
    default:
      return hasItems(contentsOf(value, kind, null), contents);
  }
}

function isEmpty(value: object): boolean {
  if (Array.isArray(value)) return value.length === 0 && !hasNamedFields(value, 0);
  return (
    Object.getPrototypeOf(value) === Object.prototype && hasFields(value as Record<string, unknown>, NONE)
  );
}

/** `for…in` allocates nothing. */
function hasFields(value: Record<string, unknown>, contents: unknown[]): boolean {
  let at = 0;
  for (const key in value) {
    if (!Object.prototype.hasOwnProperty.call(value, key)) continue;
    if (key !== contents[at] || !Object.is(value[key], contents[at + 1])) return false;
    at += 2;
  }
  return at === contents.length;
}

function hasItems(items: unknown[], contents: unknown[]): boolean {
  if (items.length !== contents.length) return false;
  for (let i = 0; i < items.length; i++) if (!Object.is(items[i], contents[i])) return false;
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
