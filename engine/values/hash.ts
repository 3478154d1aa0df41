import { hash } from "node:crypto";
import { isSimple, tagged, type Encoded, type EncodedObject, type Entries } from "./encoded.ts";
import { valueTypes } from "./value-types.ts";

/** A part whose text is longer stands as its digest, so text stays short however often the part is shared. */
const LONGEST_PART = 4096;

const byteHashes = new WeakMap<Uint8Array, string>();

/** 132 bits of SHA-256: short enough to write on every record, long enough never to collide. */
export function digest(data: string): string {
  return hash("sha256", data, "base64url").slice(0, 22);
}

/** The SHA-256 of an encoded value's bytes, which never change. A task's key and the journal both need it. */
export function hashOfBytes(bytes: Uint8Array): string {
  const known = byteHashes.get(bytes) ?? hash("sha256", bytes);
  byteHashes.set(bytes, known);
  return known;
}

/**
 * Text that is equal for values of equal content, whatever their key order, sharing and error stacks.
 * `futures` names what each placeholder stands for.
 */
export function canonical(root: Encoded, futures: readonly string[] = []): string {
  const simple = isSimple(root) ? JSON.stringify(root) : undefined;
  return simple && simple.length <= LONGEST_PART ? simple : new Canon(futures).text(root);
}

class Canon {
  private shared: Map<number, string> | undefined;

  constructor(private readonly futures: readonly string[]) {}

  text(node: Encoded): string {
    const text = typeof node === "object" && node !== null ? this.whole(node) : JSON.stringify(node);
    return text.length > LONGEST_PART ? `#${digest(text)}` : text;
  }

  private whole(node: Uint8Array | Encoded[] | EncodedObject): string {
    if (Array.isArray(node)) return `[${node.map((item) => this.text(item)).join()}]`;
    if (node instanceof Uint8Array) return `<${hashOfBytes(node)}>`;
    const tag = tagged(node);
    switch (tag?.$) {
      case "future":
        return `future(${this.futures[tag.index]})`;
      case "ref":
        return this.shared?.get(tag.id) ?? "circular";
      case "shared": {
        const text = this.text(tag.value);
        (this.shared ??= new Map()).set(tag.id, text);
        return text;
      }
      case "object":
        // A user's own `$` must not read as one of our tags.
        return `${tag.entries.some(([key]) => key === "$") ? "own" : ""}{${this.fields(tag.entries)}}`;
      case "error": {
        const text = `error(${this.text([tag.name, tag.message])},${this.fields(tag.entries)})`;
        // No part of the text, but what is shared may first occur there.
        this.fields(tag.hidden);
        return text;
      }
      case "custom": {
        const identity = valueTypes.get(tag.type)?.identity;
        if (identity) return `${tag.type}(${this.text((tag.data as EncodedObject)[identity] ?? null)})`;
      }
    }
    return `{${this.fields(Object.entries(node))}}`;
  }

  /** Visited in the order of encoding, in which a shared object comes before the references to it. */
  private fields(entries: Entries): string {
    return entries
      .map(([key, child]) => `${JSON.stringify(key)}:${this.text(child)}`)
      .sort()
      .join();
  }
}
