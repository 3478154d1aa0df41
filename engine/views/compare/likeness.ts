// When a value of one run agrees with a value of another: "Which values agree" in docs/inspector.md.
import type { RunRow } from "../../store/projection/rows.ts";
import type { Likeness } from "../../values/diff.ts";
import { tagged, type Encoded } from "../../values/encoded.ts";
import { childrenOf, type Shape } from "../../values/shape.ts";
import { snakeCase, typedShape, untypedShape, withChildren } from "./compared-shapes.ts";

export const withinLanguage: Likeness = (left, right) => [typedShape(left), typedShape(right)];

export const betweenLanguages: Likeness = (left, right) => {
  // Either run may have Python tasks.
  if (isPython(left) && isPython(right)) return withinLanguage(left, right);
  const [a, b] = [untypedShape(left), untypedShape(right)];
  return [a, a.kind === "record" && b.kind === "record" ? spelledAs(a, b) : b];
};

export function likenessOf(left: RunRow, right: RunRow): Likeness {
  return languagesOf(left) === languagesOf(right) ? withinLanguage : betweenLanguages;
}

function languagesOf({ imported, provenance }: RunRow): string {
  if (imported) return "json";
  return provenance?.runtime ?? (provenance?.interpreters?.length ? "both" : "node");
}

function isPython(node: Encoded): boolean {
  return tagged(node)?.$ === "python";
}

/** Gives a key that `model` lacks the spelling that it has there, unless that is taken. */
function spelledAs(model: Shape, record: Shape): Shape {
  const entries = childrenOf(record);
  const own = new Set(entries.map(([key]) => key));
  const wanted = new Set(childrenOf(model).map(([key]) => key));
  const spellings = new Map([...wanted].filter((key) => !own.has(key)).map((key) => [snakeCase(key), key]));
  return withChildren(
    record,
    entries.map(([key, child]) => {
      if (wanted.has(key)) return [key, child];
      const spelling = spellings.get(snakeCase(key)) ?? key;
      spellings.delete(snakeCase(key));
      return [spelling, child];
    }),
  );
}
