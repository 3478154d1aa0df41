import { types } from "node:util";
import { lineageOf, registerClass } from "./classes.ts";
import {
  isSimple,
  UNDEFINED,
  type Encoded,
  type EncodedObject,
  type Entries,
  type ErrorNode,
} from "./encoded.ts";
import { EXCESS, VALUE_LIMITS, type Measure } from "./limits.ts";
import { formatPath, type PathPart } from "./path.ts";
import { rememberKeys } from "./patch.ts";
import { arrayDescription, detailsOf, originOf, scalarAt, type Details } from "./python-origins.ts";
import { BLOCK_LENGTH, type Snapshots } from "./snapshots.ts";
import { valueTypes, type ValueContext } from "./value-types.ts";
import { hasNamedFields } from "./witness.ts";

export class UnsupportedValue extends TypeError {
  override readonly name = "UnsupportedValue";
}
registerClass(UnsupportedValue);

export interface EncodeOptions extends ValueContext {
  /** What an error calls the whole value, such as `result`. */
  label?: string;
  /** Describe what cannot travel instead of refusing it: for values that are only shown. */
  lenient?: boolean;
  /** Gives the number of a value that is to arrive later, and nothing for any other. */
  placeholder?: (value: object) => number | undefined;
  /** From earlier calls with the same options, whose nodes are given again for what has not changed. */
  snapshots?: Snapshots | undefined;
}

export function encode(value: unknown, options: EncodeOptions = {}): Encoded {
  if (typeof value !== "object" && isSimple(value)) return value as Encoded;
  const first = new Encoder(options, undefined);
  const encoded = first.visit(value);
  // Which objects occur twice is known only after a whole pass, and few values have any.
  return first.repeated ? new Encoder(options, first.repeated).visit(value) : encoded;
}

class Encoder {
  repeated: Map<object, number> | undefined;
  private readonly seen = new Set<object>();
  private readonly path: PathPart[] = [];
  private readonly used: Record<Measure, number> = { elements: 0, characters: 0, bytes: 0 };
  private lenient: boolean;

  constructor(
    private readonly options: EncodeOptions,
    private readonly sharedIds: Map<object, number> | undefined,
  ) {
    this.lenient = options.lenient ?? false;
    options.snapshots?.begin(sharedIds?.keys());
  }

  visit(value: unknown): Encoded {
    switch (typeof value) {
      case "string":
        return this.excess("characters", value.length) ?? value;
      case "boolean":
        return value;
      case "number":
        if (Object.is(value, -0)) return { $: "number", text: "-0" };
        return Number.isFinite(value) ? value : { $: "number", text: String(value) };
      case "undefined":
        return UNDEFINED;
      case "bigint":
        return { $: "bigint", text: String(value) };
      case "object":
        return value === null ? null : this.reference(value);
      default:
        return this.refuse(`a ${typeof value}`);
    }
  }

  private reference(value: object): Encoded {
    const index = this.options.placeholder?.(value);
    if (index !== undefined) return { $: "future", index };
    const id = this.sharedIds?.get(value);
    const { snapshots } = this.options;
    if ((snapshots ?? this.seen).has(value)) {
      snapshots?.spoil();
      this.repeated ??= new Map();
      if (!this.repeated.has(value)) this.repeated.set(value, this.repeated.size);
      return { $: "ref", id: id ?? -1 };
    }
    if (this.path.length >= VALUE_LIMITS.depth)
      return this.refuse(`nested more than ${VALUE_LIMITS.depth} levels deep`, "Flatten it.");
    const { path, used } = this;
    if (snapshots)
      return (
        snapshots.reuse(value, path.length, used) ??
        snapshots.take(value, path.length, used, () => this.firstMet(value, id))
      );
    this.seen.add(value);
    return this.firstMet(value, id);
  }

  private firstMet(value: object, id: number | undefined): Encoded {
    const origin = originOf(value);
    // What is lenient inside an error would be refused elsewhere.
    if (origin || id !== undefined || this.lenient) this.options.snapshots?.spoil();
    const encoded = origin ? origin(() => this.object(value), this.lenient) : this.object(value);
    return id === undefined ? encoded : { $: "shared", id, value: encoded };
  }

  private object(value: object): Encoded {
    if (Array.isArray(value)) return this.excess("elements", value.length) ?? this.array(value);
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Object.prototype) return this.plain(value as Record<string, unknown>);
    for (const type of valueTypes.values()) {
      if (!type.test(value)) continue;
      return { $: "custom", type: type.name, data: this.visit(type.write(value, this.options)) };
    }
    if (ArrayBuffer.isView(value) || types.isArrayBuffer(value))
      return this.excess("bytes", value.byteLength) ?? binary(value);
    if (value instanceof Error || types.isNativeError(value)) return this.error(value);
    if (types.isDate(value)) return { $: "date", ms: this.visit(value.getTime()) };
    if (types.isRegExp(value)) return { $: "regexp", source: value.source, flags: value.flags };
    const excess = (types.isSet(value) || types.isMap(value)) && this.excess("elements", value.size);
    if (excess) return excess;
    if (types.isSet(value)) return { $: "set", items: [...value].map((item, i) => this.child(i, item)) };
    if (types.isMap(value)) {
      const entries = [...value].map(([key, item], i) => [
        this.child(i, key),
        this.child(typeof key === "string" ? key : i, item, detailsOf(value), key),
      ]);
      return { $: "map", entries };
    }
    if (types.isBoxedPrimitive(value)) return { $: "boxed", value: this.visit(value.valueOf()) };

    // A tag means hidden parts, as in a promise or a URL: its fields alone would be an empty shell.
    const tag = (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
    if (tag !== undefined)
      return this.refuse(
        `${/^[AEIO]/.test(tag) ? "an" : "a"} ${tag}`,
        /^(Promise|Future)$/.test(tag) ? "Await it first." : undefined,
      );
    const name = prototype && (lineageOf(value)[0] ?? "");
    return { $: "object", class: name, entries: this.entries(value, Object.keys(value)) };
  }

  private plain(value: Record<string, unknown>): Encoded {
    const keys = Object.keys(value);
    const excess = this.excess("elements", keys.length);
    if (excess) return excess;
    const details = detailsOf(value);
    if (details?.order) {
      const ordered = new Set([...details.order.filter((key) => Object.hasOwn(value, key)), ...keys]);
      return { $: "object", class: "", entries: this.entries(value, [...ordered]) };
    }
    if (Object.hasOwn(value, "$") || Object.hasOwn(value, "__proto__")) {
      return { $: "object", class: "", entries: this.entries(value, keys) };
    }
    const encoded: EncodedObject = {};
    for (const key of keys) encoded[key] = this.child(key, value[key], details);
    rememberKeys(encoded, keys);
    return encoded;
  }

  private array(value: unknown[]): Encoded {
    const items: Encoded[] = [];
    const details = detailsOf(value);
    const snapshots = value.length >= BLOCK_LENGTH ? this.options.snapshots : undefined;
    let present = value.length;
    for (let i = 0; i < value.length; i = items.length) {
      const block = snapshots?.reuseBlock(value, i, this.path.length + 1, this.used);
      if (block) items.push(...block);
      else if (i in value) items.push(this.child(i, value[i], details));
      else {
        items.push({ $: "hole" });
        present--;
      }
    }
    if (!hasNamedFields(value, present)) return items;
    return { $: "array", items, entries: this.entries(value, Object.keys(value).slice(present)) };
  }

  private error(error: Error): ErrorNode {
    const own = Object.getOwnPropertyNames(error).filter((key) => !/^(name|message|stack)$/.test(key));
    const visible = new Set(Object.keys(error));
    const internal = (key: string): boolean =>
      key.startsWith("_") || typeof Reflect.get(error, key) === "function";
    // A socket among an error's fields must not cost the user the error itself.
    const lenient = this.lenient;
    this.lenient = true;
    const node: ErrorNode = {
      $: "error",
      lineage: lineageOf(error),
      name: `${error.name as unknown as string}`,
      message: `${error.message as unknown as string}`,
      stack: typeof error.stack === "string" ? error.stack : null,
      entries: this.entries(
        error,
        own.filter((key) => visible.has(key)),
      ),
      hidden: this.entries(
        error,
        own.filter((key) => !visible.has(key) && !internal(key)),
      ),
    };
    this.lenient = lenient;
    return node;
  }

  private entries(value: object, keys: string[]): Entries {
    const details = detailsOf(value);
    return keys.map((key) => [key, this.child(key, Reflect.get(value, key), details)]);
  }

  private child(key: PathPart, value: unknown, details?: Details, place: unknown = key): Encoded {
    const scalar = details && scalarAt(details, place, value);
    if (scalar) return scalar;
    const { snapshots } = this.options;
    // As `reference` would, but most of a long list comes no further than this.
    const kept =
      typeof value === "object" && value && snapshots?.reuse(value, this.path.length + 1, this.used);
    if (kept) return kept;
    this.path.push(key);
    const encoded = this.visit(value);
    this.path.pop();
    return encoded;
  }

  /** Asked before a part is copied, so that a huge one is refused at once. */
  private excess(measure: Measure, amount: number): Encoded | undefined {
    if (this.used[measure] + amount > VALUE_LIMITS[measure]) return this.refuse(...EXCESS[measure]);
    this.used[measure] += amount;
    return undefined;
  }

  private refuse(what: string, fix = "Pass plain data in its place."): Encoded {
    if (this.lenient) return { $: "opaque", text: `[${what}]` };
    const shown = this.path.slice(0, 12);
    const place = formatPath(this.options.label ?? "value", shown) + (this.path.length > 12 ? "…" : "");
    throw new UnsupportedValue(`${place} is ${what}, which cannot be recorded or sent to a worker. ${fix}`);
  }
}

/** Only the bytes in view are copied, so a slice of a huge buffer stays small. */
function binary(value: ArrayBufferView | ArrayBuffer): Encoded {
  const view = ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
  const type = Buffer.isBuffer(value) ? "Buffer" : (Reflect.get(value, Symbol.toStringTag) as string);
  return { $: "binary", type, ...arrayDescription(value), bytes: view.slice() };
}
