import { isEncodedObject, tagged, type Encoded } from "./encoded.ts";
import type { PathPart } from "./path.ts";
import { childrenOf, isContainer, shapeOf } from "./shape.ts";

/** A file value, as its record has it. */
export interface KeptFile {
  /** From the run's folder. */
  path: string;
  name: string;
  size: number;
  folder: boolean;
}

export function keptFileOf(node: Encoded): KeptFile | undefined {
  const tag = tagged(node);
  if (tag?.$ !== "custom" || tag.type !== "file" || !isEncodedObject(tag.data)) return undefined;
  const { name, size, hash, folder } = tag.data;
  if (typeof name !== "string" || typeof hash !== "string") return undefined;
  return { path: `files/${hash}/${name}`, name, size: Number(size), folder: folder === true };
}

/** Each file in an unshared tree, with the keys that lead to it. */
export function filesIn(node: Encoded, keys: PathPart[] = []): [PathPart[], KeptFile][] {
  const file = keptFileOf(node);
  if (file) return [[keys, file]];
  // Arrays and frames have a child for each number, so they are not walked for nothing.
  if (!holdsFile(node)) return [];
  const shape = shapeOf(node);
  if (!isContainer(shape)) return [];
  return childrenOf(shape).flatMap(([key, child]) => filesIn(child, [...keys, key]));
}

function holdsFile(node: Encoded): boolean {
  if (Array.isArray(node)) return node.some(holdsFile);
  return isEncodedObject(node) && (keptFileOf(node) !== undefined || Object.values(node).some(holdsFile));
}
