// Reads as much of a stored value as a row of a table can show, so that a row costs the same whatever its task made.
import type { ArrayChunk, Stored, ValueReader } from "../../store/journal/value-reader.ts";
import { isEncodedObject, mapChildren, tagged, unshare, type Encoded } from "../../values/encoded.ts";
import { digest } from "../../values/hash.ts";
import { preview } from "../../values/inspect.ts";
import { MAX_FIELDS } from "./fields.ts";

const MAX_FILE_BYTES = 256 << 10;
const MAX_CHUNKS = 8;
/** Of an object: about as many bytes as one in a file may have. */
const MAX_ENTRY_CHUNKS = 32;
const PREVIEWED_ITEMS = 4;
/** The fields of an encoded node that are its structure, and no value of the user's. */
const STRUCTURE = ["bytes", "items", "entries", "hidden"];
const TABULAR = new Set(["ndarray", "DataFrame", "Series"]);

type Link = { $?: string; hash: string; last: string; tail: Stored[]; entries?: true };

/** An unshared tree in which each large part is opaque. `fill` gives the value of a future. */
export function skim(values: ValueReader, stored: Stored, fill?: (index: number) => Encoded): Encoded {
  if (typeof stored !== "object" || stored === null) return stored;
  return new Skimmer(values, fill).read(stored);
}

class Skimmer {
  private readonly skipped = new Map<Encoded, string>();
  private readonly shared = new Map<number, Encoded>();
  /** A reference leads into a part that was skipped, or in a circle. */
  private dangling = false;

  constructor(
    private readonly values: ValueReader,
    private readonly fill: ((index: number) => Encoded) | undefined,
  ) {}

  read(stored: Stored): Encoded {
    const skimmed = this.visit(stored);
    if (!this.dangling || this.skipped.size === 0) return skimmed;
    return new Skimmer(this.values, this.fill).visit(unshare(this.values.get(stored)));
  }

  private readonly visit = (node: Encoded): Encoded => {
    if (Array.isArray(node)) return node.length > MAX_FIELDS ? this.longList(node) : node.map(this.visit);
    if (!isEncodedObject(node)) return node;
    const tag = tagged(node);
    if (tag?.$ === "future") return this.fill?.(tag.index) ?? null;
    if (tag?.$ === "ref") this.dangling ||= !this.shared.has(tag.id);
    if (tag?.$ === "ref") return this.shared.get(tag.id) ?? { $: "opaque", text: "[circular]" };
    if (tag?.$ === "shared") {
      const value = this.visit(tag.value);
      this.shared.set(tag.id, value);
      return value;
    }
    return this.linked(node as unknown as Link) ?? (tag ? this.typed(node) : mapChildren(node, this.visit));
  };

  private linked(link: Link): Encoded | undefined {
    if (link.$ === "base64") return this.values.get(link as Stored);
    if (link.$ === "bytes") return this.skip("bytes", link.hash);
    if (link.$ === "json") {
      const small = this.values.sizeOf(link.hash) <= MAX_FILE_BYTES;
      return small ? this.visit(this.values.readJson(link.hash) as Stored) : this.skip("…", link.hash);
    }
    if (link.$ === "patch") return this.skip("…", digest(JSON.stringify(link)));
    if (link.$ !== "chunks") return undefined;
    let items = link.tail;
    let hash: string | null = link.last;
    for (let read = 0; hash !== null; read++) {
      if (link.entries ? read === MAX_ENTRY_CHUNKS : items.length > MAX_FIELDS || read === MAX_CHUNKS)
        return this.skip(link.entries ? "…" : "[…]", link.last);
      const chunk = this.values.readJson(hash) as ArrayChunk;
      items = [...chunk.items, ...items];
      hash = chunk.previous;
    }
    return this.visit(link.entries ? Object.fromEntries(items as [string, Stored][]) : items);
  }

  private typed(node: Record<string, Encoded>): Encoded {
    const before = this.skipped.size;
    const read = mapChildren(node, this.visit) as Record<string, Encoded>;
    if (this.skipped.size === before || node.type === "pickle") return read;
    const broken =
      TABULAR.has(node.type as string) || STRUCTURE.some((key) => this.skipped.has(read[key] ?? null));
    if (!broken) return read;
    const shape = Array.isArray(node.shape) ? ` ${(node.shape as number[]).join("×")}` : "";
    const type = (node.dtype ?? node.type ?? (node.class || node.$)) as string;
    return this.skip(`${type}${shape}`, [...this.skipped.values()].at(-1) ?? "");
  }

  private longList(items: Encoded[]): Encoded {
    const first = items.slice(0, PREVIEWED_ITEMS).map((item) => preview(this.visit(item), 24));
    return this.skip(`[${first.join(", ")}, … ${items.length} items]`, "");
  }

  /** The start of a hash tells apart two arrays of one shape. */
  private skip(text: string, hash: string): Encoded {
    const node = { $: "opaque", text: hash === "" ? text : `${text} #${hash.slice(0, 6)}` };
    this.skipped.set(node, hash);
    return node;
  }
}
