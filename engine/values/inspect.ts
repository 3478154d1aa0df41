import type { Encoded } from "./encoded.ts";
import type { PathPart } from "./path.ts";
import { childrenOf, isContainer, shapeOf, type ValueKind } from "./shape.ts";

/** One line of about `room` characters. Like all of this file, it takes an unshared tree. */
export function preview(node: Encoded, room = 120): string {
  const shape = shapeOf(node);
  if (shape.kind === "string") {
    const limit = Math.max(room, 16);
    return JSON.stringify(shape.text.length > limit ? `${shape.text.slice(0, limit)}…` : shape.text);
  }
  if (!isContainer(shape)) return shape.text;
  const parts: string[] = [];
  let left = room - shape.text.length - 2;
  while (parts.length < shape.size && left > 0) {
    const [key, child] = shape.child(parts.length);
    const label = shape.kind === "list" ? "" : `${key}: `;
    const part = label + preview(child, left - label.length);
    parts.push(part);
    left -= part.length + 2;
  }
  if (parts.length < shape.size) parts.push("…");
  const body = shape.kind === "list" ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
  return shape.text ? `${shape.text} ${body}` : body;
}

/** A row of a value's tree. */
export interface ValueNode {
  key: PathPart;
  kind: ValueKind;
  preview: string;
  /** The number of children, or a string's length. */
  size: number;
}

export interface ValuePage {
  node: ValueNode;
  children: ValueNode[];
  /** For a string, the asked part of it. */
  text: string | null;
}

/** A page of the children of the value at `path`, whose parts are positions and not keys. */
export function inspect(root: Encoded, path: readonly number[], offset: number, limit: number): ValuePage {
  let entry: [PathPart, Encoded] = ["", root];
  for (const position of path) entry = shapeOf(entry[1]).child(position);
  const shape = shapeOf(entry[1]);
  return {
    node: valueNode(entry),
    children: childrenOf(shape, offset, limit).map(valueNode),
    text: shape.kind === "string" ? shape.text.slice(offset, offset + limit) : null,
  };
}

function valueNode([key, node]: [PathPart, Encoded]): ValueNode {
  const { kind, size, text } = shapeOf(node);
  return { key, kind, preview: preview(node), size: kind === "string" ? text.length : size };
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** For programs that read only JSON. What JSON lacks becomes text, so NaN is never mistaken for null. */
export function toJson(node: Encoded): Json {
  if (typeof node !== "object" || node === null) return node;
  const shape = shapeOf(node);
  if (shape.kind === "nothing") return null;
  if (shape.kind === "list") return childrenOf(shape).map(([, child]) => toJson(child));
  if (!isContainer(shape)) return shape.text === "-0" ? 0 : shape.text;
  const defined = childrenOf(shape).filter(
    ([, child]) => child === null || shapeOf(child).kind !== "nothing",
  );
  const fields = Object.fromEntries(defined.map(([key, child]) => [key, toJson(child)]));
  return shape.kind === "error" ? { name: shape.text, ...fields } : fields;
}
