import { reviveBinary } from "./binary.ts";
import { findClass, rememberLineage } from "./classes.ts";
import { encode } from "./encode.ts";
import {
  isSimple,
  tagged,
  type Encoded,
  type EncodedObject,
  type Entries,
  type ErrorNode,
} from "./encoded.ts";
import { exactForm } from "./hash.ts";
import { describeArray, noteOrder, noteScalar, revive } from "./python-origins.ts";
import { valueTypes, type ValueContext } from "./value-types.ts";

export interface DecodeOptions extends ValueContext {
  /** The values that placeholders stand for, by number. */
  arrivals?: readonly Encoded[] | undefined;
}

/** Gives a fresh copy each time: nothing in it is shared with `encoded` or with an earlier result. */
export function decode(encoded: Encoded, options: DecodeOptions = {}): unknown {
  if (typeof encoded !== "object") return encoded;
  return Array.isArray(encoded) && isSimple(encoded) ? encoded.slice() : new Decoder(options).visit(encoded);
}

export function copy<T>(value: T, context: ValueContext = {}): T {
  return decode(encode(value, context), context) as T;
}

class Decoder {
  private readonly shared = new Map<number, unknown>();
  private readonly arrived = new Map<number, unknown>();

  constructor(private readonly options: DecodeOptions) {}

  /** `id` is set for a shared object, which must be known before its children can point back at it. */
  visit(node: Encoded, id?: number): unknown {
    if (typeof node !== "object" || node === null) return node;
    if (Array.isArray(node)) return this.array(node, id);
    const tag = tagged(node);
    if (!tag) {
      const object = this.share(id, {} as Record<string, unknown>);
      for (const [key, child] of Object.entries(node as EncodedObject))
        object[key] = this.child(object, key, child);
      return object;
    }
    switch (tag.$) {
      case "undefined":
      case "hole":
        return undefined;
      case "number":
        return Number(tag.text);
      case "bigint":
        return BigInt(tag.text);
      case "opaque":
        return this.share(id, tag.text);
      case "shared":
        return this.visit(tag.value, tag.id);
      case "ref":
        return this.shared.get(tag.id);
      case "future":
        return this.arrival(tag.index);
      case "boxed":
        return this.share(id, Object(this.visit(tag.value)));
      case "date":
        return this.share(id, new Date(this.visit(tag.ms) as number));
      case "regexp":
        return this.share(id, new RegExp(tag.source, tag.flags));
      case "binary":
        return this.share(id, describeArray(reviveBinary(tag.type, tag.bytes), tag));
      case "python":
        return this.share(
          id,
          revive(tag, (nearest) => this.visit(nearest, id), matcher(this.options)),
        );
      case "array":
        return this.assign(this.array(tag.items, id), tag.entries);
      case "object": {
        const object = this.assign(this.share(id, instance(tag.class)), tag.entries);
        if (tag.class === "")
          noteOrder(
            object,
            tag.entries.map(([key]) => key),
          );
        return object;
      }
      case "error":
        return this.assign(this.assign(this.share(id, bareError(tag)), tag.entries), tag.hidden, false);
      case "map": {
        const map = this.share(id, new Map<unknown, unknown>());
        for (const [name, value] of tag.entries) {
          const key = this.visit(name);
          map.set(key, this.child(map, key, value));
        }
        return map;
      }
      case "set": {
        const set = this.share(id, new Set<unknown>());
        for (const item of tag.items) set.add(this.visit(item));
        return set;
      }
      case "custom": {
        const type = valueTypes.get(tag.type);
        if (!type) throw new TypeError(`A value of type "${tag.type}" cannot be read here.`);
        return this.share(id, type.read(this.visit(tag.data), this.options));
      }
      default:
        throw new TypeError(
          `A value is damaged, or from a later Flowscope: its ${JSON.stringify((tag as EncodedObject).$)} cannot be read.`,
        );
    }
  }

  private child(container: object, key: unknown, node: Encoded): unknown {
    return typeof node === "object" ? noteScalar(container, key, node, this.visit(node)) : node;
  }

  private array(items: Encoded[], id: number | undefined): unknown[] {
    const array = this.share(id, [] as unknown[]);
    for (const item of items) {
      if (tagged(item)?.$ === "hole") array.length++;
      else array.push(this.child(array, array.length, item));
    }
    return array;
  }

  private assign<T extends object>(target: T, entries: Entries, enumerable = true): T {
    for (const [key, child] of entries) define(target, key, this.child(target, key, child), enumerable);
    return target;
  }

  private arrival(index: number): unknown {
    if (!this.arrived.has(index)) {
      const encoded = this.options.arrivals?.[index];
      this.arrived.set(index, encoded === undefined ? undefined : decode(encoded, this.options));
    }
    return this.arrived.get(index);
  }

  private share<T>(id: number | undefined, value: T): T {
    if (id !== undefined) this.shared.set(id, value);
    return value;
  }
}

/** It outlives the decoder, and so holds nothing of it. */
function matcher({ dir }: ValueContext): (value: unknown, node: Encoded) => boolean {
  // A copy, which does not remember what it was in Python.
  const bare = (value: unknown): unknown =>
    value instanceof Date ? new Date(value) : [...(value as unknown[])];
  const textOf = (value: unknown): string => exactForm(encode(bare(value), { dir, lenient: true })).text;
  return (value, node) => textOf(value) === textOf(decode(node, { dir }));
}

/** Defined rather than assigned, so that neither `__proto__` nor a class's setter can intercept it. */
function define(target: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

function instance(name: string | null): object {
  if (name === null) return Object.create(null) as object;
  const type = name === "" ? undefined : findClass(name);
  return type ? (Object.create(type.prototype as object) as object) : {};
}

function bareError(node: ErrorNode): Error {
  const error = new Error(node.message);
  const type = node.lineage.map(findClass).find((found) => found?.prototype instanceof Error);
  if (type) Object.setPrototypeOf(error, type.prototype as object);
  rememberLineage(error, node.lineage);
  if (error.name !== node.name) define(error, "name", node.name, false);
  define(error, "stack", node.stack ?? undefined, false);
  return error;
}
