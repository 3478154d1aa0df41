// What an encoder remembers of a value that it will meet again, so that it can give the same nodes for the same parts.
//
// Nothing is assumed of the code that ran in between. A part keeps its node only after every field of every object in
// it has been compared with its witness, so a change in place, at any depth, is seen.
//
// Small items of a long list that have lasted are joined in blocks. One snapshot then stands for all the objects of a
// block, and it is dropped as soon as one of them changes or is met outside it.
import { tagged, type Encoded } from "./encoded.ts";
import { VALUE_LIMITS, type Measure } from "./limits.ts";
import { holds, objectsIn, witnessOf, type Witness } from "./witness.ts";

type Used = Record<Measure, number>;

/** One object or one block, as it was when it was encoded. */
class Snapshot {
  /** Undefined where it has to be encoded again. */
  node: Encoded | undefined;
  witness: Witness = NONE;
  children: Snapshot[] = NONE;
  /** Something in it is shared, or is of a type whose changes cannot be seen. */
  spoiled = false;
  /** Whether a later pass has used it. */
  lasted = false;
  /** How many objects its witness has. */
  objects = 1;
  /** In the order of the latest pass that gave it. */
  place = 0;
  elements = 0;
  characters = 0;
  bytes = 0;

  constructor(
    /** For a block, the list of its items. */
    readonly value: object,
    readonly depth: number,
    /** The latest pass that has met it. */
    public pass: number,
  ) {}

  get isBlock(): boolean {
    return this.objects > 1;
  }
}

const NONE: never[] = [];
export const BLOCK_LENGTH = 16;
/** A change to one item has its whole block encoded again, so large items stay apart. */
const MAX_ITEM_ELEMENTS = 200;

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
    return snapshot?.value === value ? this.give(snapshot, depth, used) : undefined;
  }

  /** As `reuse`, for the block that begins at an item of a list. */
  reuseBlock(list: unknown[], start: number, depth: number, used: Used): Encoded[] | undefined {
    const first = list[start];
    const block = typeof first === "object" && first !== null ? this.find(first) : undefined;
    const isHere = block?.isBlock && (block.value as object[]).every((item, i) => item === list[start + i]);
    return isHere ? (this.give(block, depth, used) as Encoded[] | undefined) : undefined;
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
    const witness = snapshot.spoiled ? undefined : witnessOf(value, node);
    if (witness === undefined) {
      snapshot.children = NONE;
      this.spoil();
      return node;
    }
    snapshot.node = node;
    snapshot.witness = witness;
    // The object that a type's `write` has made is in nobody's hands, and so cannot change.
    if (tagged(node)?.$ === "custom") snapshot.children = snapshot.children[0]?.children ?? NONE;
    if (Array.isArray(node) && node.length >= BLOCK_LENGTH) this.joinItems(snapshot);
    // A copy has no room to grow, and comparing is bound by memory.
    if (snapshot.children !== NONE) snapshot.children = snapshot.children.slice();
    snapshot.elements = used.elements - elements;
    snapshot.characters = used.characters - characters;
    snapshot.bytes = used.bytes - bytes;
    this.adopt(snapshot);
    return node;
  }

  private give(snapshot: Snapshot, depth: number, used: Used): Encoded | undefined {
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
    snapshot.lasted = true;
    snapshot.place = this.order.push(snapshot) - 1;
    this.adopt(snapshot);
    return snapshot.node;
  }

  private joinItems(list: Snapshot): void {
    const length = list.children.reduce((sum, { isBlock }) => sum + (isBlock ? BLOCK_LENGTH : 1), 0);
    // Numbers or texts between its objects would keep a block from fitting.
    if (length !== (list.value as unknown[]).length) return;
    const children: Snapshot[] = [];
    let joinable = 0;
    for (const child of list.children) {
      children.push(child);
      const isSmall = child.elements <= MAX_ITEM_ELEMENTS && child.bytes === 0;
      joinable = child.lasted && isSmall && !child.isBlock ? joinable + 1 : 0;
      if (joinable < BLOCK_LENGTH) continue;
      children.push(this.blockOf(children.splice(-BLOCK_LENGTH), list.depth + 1));
      joinable = 0;
    }
    list.children = children;
  }

  private blockOf(items: Snapshot[], depth: number): Snapshot {
    const block = new Snapshot(
      items.map(({ value }) => value),
      depth,
      this.pass,
    );
    block.node = items.map(({ node }) => node as Encoded);
    block.witness = [];
    const absorb = (snapshot: Snapshot): void => {
      for (const part of snapshot.witness) block.witness.push(part);
      snapshot.children.forEach(absorb);
      snapshot.node = undefined;
    };
    for (const item of items) {
      absorb(item);
      block.elements += item.elements;
      block.characters += item.characters;
    }
    const objects = objectsIn(block.witness);
    for (const object of objects) this.byValue.set(object, block);
    block.objects = objects.length;
    return block;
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
    const { open } = this;
    if (open?.children === NONE) open.children = [child];
    else open?.children.push(child);
  }

  private stands(snapshot: Snapshot): boolean {
    if (snapshot.node === undefined || snapshot.pass === this.pass) return false;
    let stands = holds(snapshot.witness);
    const { children } = snapshot;
    for (let i = 0; stands && i < children.length; i++) stands = this.stands(children[i] as Snapshot);
    // So that the objects around it, which are looked at next, do not each compare it again.
    if (!stands) snapshot.node = undefined;
    return stands;
  }

  private meet(snapshot: Snapshot): void {
    this.met += snapshot.objects;
    snapshot.pass = this.pass;
    const { children } = snapshot;
    for (let i = 0; i < children.length; i++) this.meet(children[i] as Snapshot);
  }
}
