import { inspect, types } from "node:util";
import type { TreeData } from "../document/formats.ts";

const MAX_NODES = 3000;
const MAX_CHILDREN = 100;

/** One line. */
export function preview(value: unknown, room = 160): string {
  const limits = { depth: 1, maxArrayLength: 12, maxStringLength: room };
  const text = inspect(value, { ...limits, breakLength: Infinity, compact: true }).replace(/\s*\n\s*/g, " ");
  return text.length > room ? `${text.slice(0, room)}…` : text;
}

/** A copy, level by level until its budget is spent, so that it can be opened while the kernel is busy. */
export function treeOf(root: unknown): TreeData {
  const top = nodeOf("", root);
  const queue: [TreeData, unknown][] = [[top, root]];
  const opened = new Set<unknown>();
  for (const [node, value] of queue) {
    if (typeof value !== "object" || value === null) continue;
    const { size, entries } = childrenOf(value);
    const room = opened.has(value) && queue.length > MAX_NODES / 10 ? 0 : MAX_NODES - queue.length;
    opened.add(value);
    const children: TreeData[] = [];
    for (const [key, child] of entries) {
      if (children.length >= Math.min(room, MAX_CHILDREN)) break;
      const made = nodeOf(key, child);
      children.push(made);
      queue.push([made, child]);
    }
    if (size > 0) Object.assign(node, { children, more: size - children.length });
  }
  return top;
}

function nodeOf(key: unknown, value: unknown): TreeData {
  return {
    key: typeof key === "string" ? key : preview(key, 40),
    kind: value == null ? "nothing" : typeof value,
    preview: preview(value, typeof value === "string" ? 2000 : 160),
  };
}

function childrenOf(value: object): { size: number; entries: Iterable<[unknown, unknown]> } {
  if (Array.isArray(value) || types.isTypedArray(value))
    return { size: value.length, entries: value.entries() };
  if (value instanceof Map) return { size: value.size, entries: value };
  if (value instanceof Set) return { size: value.size, entries: [...value].entries() };
  const entries = fieldsOf(value);
  return { size: entries.length, entries };
}

/** Getters are left alone: they may be costly, or change something. */
export function fieldsOf(value: object): [string, unknown][] {
  return Object.entries(Object.getOwnPropertyDescriptors(value))
    .filter(([, field]) => field.enumerable && "value" in field)
    .map(([key, field]) => [key, field.value]);
}
