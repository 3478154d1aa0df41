import type { Encoded } from "./encoded.ts";
import { preview } from "./inspect.ts";
import type { PathPart } from "./path.ts";
import { childrenOf, isContainer, shapeOf } from "./shape.ts";

export interface ValueDifference {
  path: PathPart[];
  /** Previews; null where that side has nothing at the path. */
  left: string | null;
  right: string | null;
}

/** The places where two unshared trees differ, in order. Lazy, so that a caller can stop at the first. */
export function* diff(
  left: Encoded | undefined,
  right: Encoded | undefined,
  path: PathPart[] = [],
): Generator<ValueDifference> {
  if (left === right) return;
  if (left !== undefined && right !== undefined) {
    const a = shapeOf(left);
    const b = shapeOf(right);
    if (a.kind === b.kind && a.text === b.text) {
      if (a.kind === "list") {
        for (let i = 0; i < Math.max(a.size, b.size); i++) {
          const x = i < a.size ? a.child(i)[1] : undefined;
          const y = i < b.size ? b.child(i)[1] : undefined;
          if (x !== y) yield* diff(x, y, [...path, i]);
        }
      } else if (isContainer(a)) {
        const x = new Map(childrenOf(a));
        const y = new Map(childrenOf(b));
        for (const key of new Set([...x.keys(), ...y.keys()]))
          yield* diff(x.get(key), y.get(key), [...path, key]);
      }
      return;
    }
  }
  const show = (node: Encoded | undefined): string | null => (node === undefined ? null : preview(node, 80));
  yield { path, left: show(left), right: show(right) };
}
