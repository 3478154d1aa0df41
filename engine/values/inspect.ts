import { tagged, type Encoded } from "./encoded.ts";
import { keptFileOf, type KeptFile } from "./file-paths.ts";
import type { PathPart } from "./path.ts";
import { ndArrayOf } from "./python-arrays.ts";
import { frameOf } from "./python-frames.ts";
import { pythonPreview } from "./python-preview.ts";
import { childrenOf, isContainer, shapeOf, type Shape, type ValueKind } from "./shape.ts";

/** One line of about `room` characters. Like all of this file, it takes an unshared tree. */
export function preview(node: Encoded, room = 120): string {
  if (tagged(node)?.$ === "python") return pythonPreview(node, room);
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
  /** The number of children, or the length of a string or a repr. */
  size: number;
  file?: KeptFile | undefined;
}

export interface ValuePage {
  node: ValueNode;
  children: ValueNode[];
  /** For a string or a repr, the asked part of it. */
  text: string | null;
  /** Whether it is better shown as a table. */
  tabular: boolean;
  /** For ASE's `Atoms`, whose `frames` is null, and for a list of them. */
  atoms?: { frames: number | null };
}

/** A page of the children of the value at `path`, whose parts are positions and not keys. */
export function inspect(
  root: Encoded,
  path: readonly number[],
  offset: number,
  limit: number,
  show = preview,
): ValuePage {
  let entry: [PathPart, Encoded] = ["", root];
  for (const position of path) entry = shapeOf(entry[1]).child(position);
  const shape = shapeOf(entry[1]);
  return {
    node: valueNode(entry, show),
    children: childrenOf(shape, offset, limit).map((child) => valueNode(child, show)),
    text: isText(entry[1], shape) ? shape.text.slice(offset, offset + limit) : null,
    tabular: isTabular(entry[1]),
    ...atomsIn(entry[1], shape),
  };
}

function valueNode([key, node]: [PathPart, Encoded], show: typeof preview): ValueNode {
  const shape = shapeOf(node);
  return {
    key,
    kind: shape.kind,
    preview: show(node),
    size: isText(node, shape) ? shape.text.length : shape.size,
    file: keptFileOf(node),
  };
}

function isTabular(node: Encoded): boolean {
  const tag = tagged(node);
  return ndArrayOf(node)?.shape.length === 2 || (tag?.$ === "python" && frameOf(tag) !== undefined);
}

function atomsIn(node: Encoded, shape: Shape): Pick<ValuePage, "atoms"> {
  if (isAtoms(node)) return { atoms: { frames: null } };
  const isTrajectory =
    shape.kind === "list" &&
    shape.size > 0 &&
    isAtoms(shape.child(0)[1]) &&
    childrenOf(shape).every(([, child]) => isAtoms(child));
  return isTrajectory ? { atoms: { frames: shape.size } } : {};
}

function isAtoms(node: Encoded): boolean {
  const tag = tagged(node);
  return tag?.$ === "python" && tag.type === "Atoms";
}

/** A repr may have many lines, so it opens as a string does. */
function isText(node: Encoded, { kind }: Shape): boolean {
  return kind === "string" || (kind === "other" && tagged(node)?.$ === "python");
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** For programs that read only JSON. What JSON lacks becomes text, so NaN is never mistaken for null. */
export function toJson(node: Encoded): Json {
  if (typeof node !== "object" || node === null) return node;
  const shape = shapeOf(node);
  if (shape.kind === "nothing") return null;
  if (shape.kind === "list") return childrenOf(shape).map(([, child]) => toJson(child));
  if (shape.kind === "boolean") return shape.text === "true";
  if (shape.kind === "number" && Number.isFinite(Number(shape.text))) return Number(shape.text) || 0;
  if (!isContainer(shape)) return shape.text;
  const defined = childrenOf(shape).filter(
    ([, child]) => child === null || shapeOf(child).kind !== "nothing",
  );
  const fields = Object.fromEntries(defined.map(([key, child]) => [key, toJson(child)]));
  return shape.kind === "error" ? { name: shape.text, ...fields } : fields;
}
