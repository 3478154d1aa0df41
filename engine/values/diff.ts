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
        for (const key of new Set([...x.keys(), ...y.keys()]))
          yield* diff(x.get(key), y.get(key), likeness, [...path, key]);
      }
      return;
    }
  }
  yield { path, left: show(left), right: show(right) };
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
  return preview(node, 80) + (digest === undefined ? "" : ` #${digest.slice(0, 8)}`);
}
