import { hash } from "node:crypto";
import {
  isEncodedObject,
  tagged,
  unshare,
  type Encoded,
  type EncodedObject,
  type Entries,
} from "./encoded.ts";
import { valueTypes } from "./value-types.ts";

/** 132 bits of SHA-256: short enough to write on every record, long enough never to collide. */
export function digest(data: string | Uint8Array): string {
  return hash("sha256", data, "base64url").slice(0, 22);
}

/**
 * Text that is equal for values of equal content, whatever their key order, sharing and error stacks.
 * `futures` names what each placeholder stands for.
 */
export function canonical(root: Encoded, futures: readonly string[] = []): string {
  const sorted = (entries: Entries): string =>
    entries
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, child]) => `${JSON.stringify(key)}:${text(child)}`)
      .join();
  const text = (node: Encoded): string => {
    if (Array.isArray(node)) return `[${node.map(text).join()}]`;
    if (node instanceof Uint8Array) return `<${digest(node)}>`;
    if (!isEncodedObject(node)) return JSON.stringify(node);
    const tag = tagged(node);
    if (tag?.$ === "future") return `future(${futures[tag.index]})`;
    if (tag?.$ === "object") return `{${sorted(tag.entries)}}`;
    const identity = tag?.$ === "custom" && valueTypes.get(tag.type)?.identity;
    if (identity) return `${tag.type}(${text((tag.data as EncodedObject)[identity] ?? null)})`;
    if (tag?.$ === "error") return `error(${text([tag.name, tag.message])},${sorted(tag.entries)})`;
    return `{${sorted(Object.entries(node))}}`;
  };
  return text(unshare(root));
}
