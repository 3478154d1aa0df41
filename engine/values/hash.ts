import { hash } from "node:crypto";
import {
  isEncodedObject,
  isSimple,
  tagged,
  type Encoded,
  type EncodedObject,
  type Entries,
} from "./encoded.ts";
import { valueTypes } from "./value-types.ts";

/** A part whose text is longer stands as its digest, so text stays short however often the part is shared. */
const MAX_PART = 4096;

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
  return simple && simple.length <= MAX_PART ? simple : new Canon(futures).text(root);
}

export interface ExactForm {
  text: string;
  /** Whether any object's keys are in another order than the sorted one. */
  reordered: boolean;
  withClasses: boolean;
}

/** As `canonical`, but classes count, and so does the order of keys unless `sortKeys` is set. */
export function exactForm(
  root: Encoded,
  { futures = [], sortKeys = false }: { futures?: readonly string[] | undefined; sortKeys?: boolean } = {},
): ExactForm {
  const canon = new Canon(futures, true, sortKeys);
  return { text: canon.text(root), reordered: canon.reordered, withClasses: canon.withClasses };
}

class Canon {
  reordered = false;
  withClasses = false;
  private shared: Map<number, string> | undefined;

  constructor(
    private readonly futures: readonly string[],
    private readonly exact = false,
    private readonly sortKeys = true,
  ) {}

  text(node: Encoded): string {
    const text = typeof node === "object" && node !== null ? this.whole(node) : JSON.stringify(node);
    return text.length > MAX_PART ? `#${digest(text)}` : text;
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
        this.shared ??= new Map();
        this.shared.set(tag.id, text);
        return text;
      }
      case "object": {
        // A user's own `$` must not read as one of our tags.
        const own = tag.entries.some(([key]) => key === "$") ? "own" : "";
        return `${this.className(tag.class)}${own}{${this.fields(tag.entries)}}`;
      }
      case "error": {
        const text = `error(${this.text([tag.name, tag.message])},${this.fields(tag.entries, true)})`;
        // No part of the text, but what is shared may first occur there.
        this.fields(tag.hidden, true);
        return this.className(tag.lineage[0]) + text;
      }
      case "python":
        // Neither a pickle's bytes nor its repr are the same from one process to the next.
        if (tag.type === "pickle") return `pickle(${this.text(tag.digest ?? null)})`;
        break;
      case "custom": {
        const identity = valueTypes.get(tag.type)?.identity;
        if (identity) return `${tag.type}(${this.text((tag.data as EncodedObject)[identity] ?? null)})`;
        // The order of a message's fields is its constructor's affair, and a copy may have another.
        if (this.exact && isEncodedObject(tag.data))
          return `${tag.type}(${this.fields(Object.entries(tag.data), true)})`;
      }
    }
    return `{${this.fields(Object.entries(node), tag !== undefined)}}`;
  }

  private className(name: string | null | undefined): string {
    if (!this.exact || !name) return "";
    this.withClasses = true;
    return `new ${JSON.stringify(name)}`;
  }

  /** Visited in the order of encoding, in which a shared object comes before the references to it. */
  private fields(entries: Entries, unordered = false): string {
    const texts = entries.map(([key, child]) => `${JSON.stringify(key)}:${this.text(child)}`);
    if (unordered || this.sortKeys) return texts.sort().join();
    this.reordered ||= texts.some((text, index) => text < (texts[index - 1] ?? ""));
    return texts.join();
  }
}
