// A value's shape with only what counts in a comparison of runs. Its text is compared, and never shown.
import { exactShape } from "../../values/diff.ts";
import { tagged, type Encoded, type EncodedObject, type PythonNode } from "../../values/encoded.ts";
import { digest } from "../../values/hash.ts";
import type { PathPart } from "../../values/path.ts";
import { ndArrayOf } from "../../values/python-arrays.ts";
import { childrenOf, isContainer, type Shape } from "../../values/shape.ts";

type Child = [PathPart, Encoded];

/** Classes count. The type of a number does not, nor the order of a set or a map. */
export function typedShape(node: Encoded): Shape {
  const shape = exactShape(node);
  if (shape.kind === "number") return { ...shape, text: numberText(shape.text) };
  if (shape.kind !== "list") return shape;
  if (unorderedKind(node)) return sorted(shape);
  const array = ndArrayOf(node);
  if (!array) return shape;
  // A time's dtype has its unit.
  const unit = /^(datetime|timedelta)/.test(array.dtype) ? array.dtype : "";
  return { ...shape, text: `array ${unit} ${array.shape.join()}` };
}

/** Only what both languages can say. */
export function untypedShape(node: Encoded): Shape {
  const tag = tagged(node);
  if (tag?.$ === "python" && tag.type === "enum")
    return untypedShape((tag.value as EncodedObject).value ?? null);
  const shape = typedShape(node);
  if (tag?.$ === "python" && tag.type === "datetime") return { ...shape, text: instantOf(tag) };
  if (shape.kind === "nothing") return { ...shape, text: "" };
  if (shape.kind === "list") return { ...shape, text: unorderedKind(node) ?? "" };
  if (shape.kind !== "record") return shape;
  if (tag?.$ !== "custom") return { ...shape, text: "" };
  // A handle lists its agent's methods, which each language names and orders in its own way.
  const isListing = ([key]: Child): boolean => tag.type === "agent" && key === "actions";
  return withChildren(
    shape,
    childrenOf(shape).filter((child) => !isListing(child)),
  );
}

/** The same for values that agree between languages. */
export function contentKey(node: Encoded): string {
  const shape = untypedShape(node);
  const own = `${shape.kind} ${JSON.stringify(shape.text)}`;
  if (!isContainer(shape)) return own;
  const parts = childrenOf(shape).map(
    ([key, child]) => `${JSON.stringify(snakeCase(key))}:${contentKey(child)}`,
  );
  return digest(`${own} ${(shape.kind === "list" ? parts : parts.sort()).join()}`);
}

export function snakeCase(key: PathPart): PathPart {
  if (typeof key === "number" || !/^[a-z][a-zA-Z\d]*$/.test(key)) return key;
  return key.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function withChildren(shape: Shape, children: Child[]): Shape {
  return { ...shape, size: children.length, child: (index) => children[index] ?? [index, null] };
}

/** Whole numbers are written out, so that a float equals an integer of any size only if it is exactly that. */
function numberText(text: string): string {
  if (text.endsWith("n")) return text.slice(0, -1);
  const value = Number(text);
  if (Object.is(value, -0)) return "-0";
  return String(Number.isInteger(value) ? BigInt(value) : value);
}

/** As a `Date` has it, with the microseconds that a `Date` would lose. */
function instantOf({ ms, text }: PythonNode): string {
  const micros = /:\d\d\.\d{3}(?!000)(\d{3})/.exec(text as string)?.[1] ?? "";
  return new Date(ms as number).toISOString() + micros;
}

function unorderedKind(node: Encoded): "set" | "map" | undefined {
  const tag = tagged(node);
  if (tag?.$ === "python")
    return tag.type === "frozenset" || tag.type === "dict" ? unorderedKind(tag.value ?? null) : undefined;
  return tag?.$ === "set" || tag?.$ === "map" ? tag.$ : undefined;
}

/** Numbers, and entries whose keys are numbers, go by size, so that those within a tolerance meet. */
function sorted(shape: Shape): Shape {
  const items = childrenOf(shape).map(([, item]) => {
    const head = Array.isArray(item) ? (item[0] ?? null) : item;
    const { kind, text } = untypedShape(head);
    const size = kind === "number" ? Number(text) || 0 : 0;
    return { item, size, key: `${contentKey(head)} ${contentKey(item)}` };
  });
  items.sort((a, b) => a.size - b.size || Number(a.key > b.key) - Number(a.key < b.key));
  return withChildren(
    shape,
    items.map(({ item }, index) => [index, item]),
  );
}
