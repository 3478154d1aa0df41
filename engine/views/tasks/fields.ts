// A task's arguments and result as named fields: the columns of the task table, of its CSV and of a client's rows.
//
// Nothing is lost: what is not taken apart, such as a long list, is one field that holds all of it.
import { tagged, type Encoded } from "../../values/encoded.ts";
import { formatPath, type PathPart } from "../../values/path.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";

/** A list with more items is data of one kind, such as a curve, and not several quantities. */
const MAX_ITEMS = 6;
/** Of the arguments, and again of the result. */
export const MAX_FIELDS = 100;
const MAX_DEPTH = 6;
/** Their lengths follow the number of atoms, so that their items would make columns for small structures alone. */
const PER_ATOM = new Set<PathPart>(["numbers", "positions", "cell", "pbc", "arrays", "constraints"]);

const MAX_KNOWN_PATHS = 10_000;

const knownPaths = new Map<string, Map<PathPart, string>>();
let pathCount = 0;

/** By path, as in `args.temperature`, `args[1]`, `result` and `result.energy`. */
export type Fields = Map<string, Encoded>;

/**
 * `args` is an unshared list, with futures filled in. `parameters` name its items, where "" is one with no name.
 * A keyword argument has the column that it would have had by position.
 */
export function argumentFields(args: Encoded, parameters: readonly string[] = []): Fields {
  const given = Array.isArray(args) ? args : [args];
  const entries = given.flatMap((node, index): [PathPart, Encoded][] =>
    isKeywords(node) ? childrenOf(shapeOf(node)) : [[parameters[index] || index, node]],
  );
  const fields: Fields = new Map();
  const [first] = entries;
  // As in `({ metal, size }) => …`, whose keys are the names.
  const keyed = entries.length === 1 && first?.[0] === 0 && shapeOf(first[1]).kind === "record";
  if (keyed && partsOf(first[1], MAX_FIELDS)) addFields(fields, "args", first[1], 0);
  else if (entries.length > MAX_FIELDS) fields.set("args", args);
  else for (const [key, node] of entries) addFields(fields, pathOf("args", key), node, 1);
  return fields;
}

/** Whether it holds a Python call's keyword arguments. */
export function isKeywords(node: Encoded): boolean {
  const tag = tagged(node);
  return tag?.$ === "python" && tag.type === "keywords";
}

/** `result` is unshared. */
export function resultFields(result: Encoded): Fields {
  const fields: Fields = new Map();
  addFields(fields, "result", result, 0);
  return fields;
}

function addFields(fields: Fields, path: string, node: Encoded, depth: number): void {
  if (typeof node !== "object" || node === null) return void fields.set(path, node);
  const tag = tagged(node);
  if (tag?.$ === "undefined" || tag?.$ === "hole") return;
  const parts = depth < MAX_DEPTH ? partsOf(node, MAX_FIELDS - fields.size) : undefined;
  if (!parts) return void fields.set(path, node);
  const isAtoms = tag?.$ === "python" && tag.type === "Atoms";
  if (isAtoms) fields.set(`${path}.formula`, tag.formula ?? null);
  for (const [key, child] of parts)
    addFields(fields, pathOf(path, key), child, isAtoms && PER_ATOM.has(key) ? MAX_DEPTH : depth + 1);
}

/** Most tasks have the fields of the one before, and to make a path again costs more than all else here. */
function pathOf(parent: string, key: PathPart): string {
  if (pathCount > MAX_KNOWN_PATHS) {
    knownPaths.clear();
    pathCount = 0;
  }
  const known = knownPaths.get(parent)?.get(key);
  if (known !== undefined) return known;
  const path = formatPath(parent, [key]);
  knownPaths.set(parent, (knownPaths.get(parent) ?? new Map<PathPart, string>()).set(key, path));
  pathCount++;
  return path;
}

/** Nothing for a value that stays whole. */
function partsOf(node: Encoded, room: number): [PathPart, Encoded][] | undefined {
  const tag = tagged(node);
  if (tag?.$ === "custom" && (tag.type === "file" || tag.type === "agent")) return undefined;
  if (tag?.$ === "python" && ["enum", "DataFrame", "Series", "frozenset"].includes(tag.type))
    return undefined;
  if (tag?.$ === "set" || (tag?.$ === "binary" && /^(bytes|bytearray|\w*Buffer|DataView)$/.test(tag.type)))
    return undefined;
  const shape = shapeOf(node);
  if (shape.size === 0 || shape.size > room) return undefined;
  if (shape.kind === "record") return childrenOf(shape);
  if (shape.kind !== "list" || shape.size > MAX_ITEMS) return undefined;
  const items = childrenOf(shape);
  const isTuple = tag?.$ === "python" && tag.type === "tuple";
  const isMatrix = !isTuple && items.every(([, item]) => shapeOf(item).kind === "list");
  return isMatrix ? undefined : items;
}
