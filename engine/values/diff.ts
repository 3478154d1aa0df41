import { tagged, type Encoded } from "./encoded.ts";
import { preview } from "./inspect.ts";
import type { PathPart } from "./path.ts";
import { childrenOf, isContainer, shapeOf, type Shape } from "./shape.ts";

export interface ValueDifference {
  path: PathPart[];
  /** Previews; null where that side has nothing at the path. */
  left: string | null;
  right: string | null;
}

/** How two nodes are seen. They agree when their shapes' kinds, texts and children do. */
export type Likeness = (left: Encoded, right: Encoded) => [Shape, Shape];

const ROOM = 80;
/** How much is shown of what two long texts share before they differ. */
const CONTEXT = 16;

const exactly: Likeness = (left, right) => [exactShape(left), exactShape(right)];

/** The places where two unshared trees differ, in order. Lazy, so that a caller can stop at the first. */
export function* diff(
  left: Encoded | undefined,
  right: Encoded | undefined,
  likeness = exactly,
  path: PathPart[] = [],
): Generator<ValueDifference> {
  if (left === right) return;
  if (left !== undefined && right !== undefined) {
    const [a, b] = likeness(left, right);
    if (a.kind === b.kind && a.text === b.text) {
      if (a.kind === "list") {
        for (let i = 0; i < Math.max(a.size, b.size); i++) {
          const x = i < a.size ? a.child(i)[1] : undefined;
          const y = i < b.size ? b.child(i)[1] : undefined;
          if (x !== y) yield* diff(x, y, likeness, [...path, i]);
        }
      } else if (isContainer(a)) {
        const x = new Map(childrenOf(a));
        const y = new Map(childrenOf(b));
        for (const key of allKeys([...x.keys()], [...y.keys()]))
          yield* diff(x.get(key), y.get(key), likeness, [...path, key]);
      }
      return;
    }
    if (a.kind === "string" && b.kind === "string" && Math.max(a.text.length, b.text.length) > ROOM) {
      const from = sharedLength(a.text, b.text) - CONTEXT;
      if (from > CONTEXT) return yield { path, left: showFrom(a.text, from), right: showFrom(b.text, from) };
    }
  }
  yield { path, left: show(left), right: show(right) };
}

/** In an order that does not depend on which side is the left. */
function allKeys(left: PathPart[], right: PathPart[]): Set<PathPart> {
  const leftFirst = left.length === right.length ? left.join() <= right.join() : left.length > right.length;
  return new Set(leftFirst ? [...left, ...right] : [...right, ...left]);
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function showFrom(text: string, from: number): string {
  // Not from the second half of a character.
  return preview(`…${text.slice(from, from + ROOM + 1).replace(/^[\uDC00-\uDFFF]/, "")}`, ROOM);
}

/** A pickle is known by its digest. Its repr may hold an address, and may leave out what it holds. */
export function exactShape(node: Encoded): Shape {
  const shape = shapeOf(node);
  const digest = pickleDigest(node);
  return digest === undefined ? shape : { ...shape, text: digest };
}

function pickleDigest(node: Encoded): string | undefined {
  const tag = tagged(node);
  return tag?.$ === "python" && tag.type === "pickle" ? (tag.digest as string) : undefined;
}

function show(node: Encoded | undefined): string | null {
  if (node === undefined) return null;
  const digest = pickleDigest(node);
  return preview(node, ROOM) + (digest === undefined ? "" : ` #${digest.slice(0, 8)}`);
}
