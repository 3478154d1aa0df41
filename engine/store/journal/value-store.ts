import { hash as hashOf } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { isEncodedObject, type Encoded, type EncodedObject } from "../../values/encoded.ts";
import { hashOfBytes } from "../../values/hash.ts";
import { weigh } from "../../values/patch.ts";
import { seriesOf, type Series } from "../../values/series.ts";
import { publish } from "../../system/publish.ts";
import { DiskFiles } from "./disk-files.ts";
import { PatchChain, type Shelf } from "./patch-chain.ts";
import { ValueReader, type ArrayChunk, type Stored } from "./value-reader.ts";

const INLINE_BYTES = 16_384;
const MIN_CHUNK_BYTES = INLINE_BYTES / 2;
/** An object with this many keys is a table that may grow, and is stored as the array of its entries. */
const MIN_CHUNKED_KEYS = 64;

/** Files that this thread has found damaged. A task that runs again for that reason must write its own anew. */
const damaged = new Set<string>();

export class ValueStore extends ValueReader {
  private readonly folder: string;
  /** The size of what `shrink` last gave; a field, to spare the hot path a pair per node. */
  private size = 0;
  private readonly chains = new WeakMap<Series, PatchChain>();
  /** A chain is storing a value, in which an earlier one of its series may be a part like any other. */
  private inChain = false;
  private readonly shelf: Shelf = {
    store: (value) => this.shrink(value),
    file: (stored) => this.write(JSON.stringify(stored)),
  };

  /** `onWritten` hears of each new file. */
  constructor(
    runDir: string,
    private readonly onWritten?: (file: string, data: string | Uint8Array) => void,
  ) {
    super(new DiskFiles(runDir));
    this.folder = path.join(runDir, "values");
  }

  put(value: Encoded): Stored {
    return this.shrink(value);
  }

  private shrink(node: Encoded): Stored {
    const series = typeof node === "object" && node !== null && !this.inChain && seriesOf(node);
    if (series) return this.member(series, node);
    if (Array.isArray(node)) return this.array(node);
    if (node instanceof Uint8Array) {
      if (node.length > INLINE_BYTES) return this.sized({ $: "bytes", hash: this.write(node) }, 90);
      return this.sized({ $: "base64", text: Buffer.from(node).toString("base64") }, node.length * 1.4);
    }
    if (typeof node === "string") return this.bounded(node, node.length + 3);
    return isEncodedObject(node) ? this.object(node) : this.sized(node, 12);
  }

  private member(series: Series, node: Encoded): Stored {
    const chain = this.chains.get(series) ?? new PatchChain(this.shelf);
    this.chains.set(series, chain);
    this.inChain = true;
    try {
      const stored = chain.put(node);
      return this.sized(stored, weigh(stored));
    } finally {
      this.inChain = false;
    }
  }

  private object(node: EncodedObject): Stored {
    const keys = Object.keys(node);
    if (keys.length >= MIN_CHUNKED_KEYS) {
      const entries = this.array(keys.map((key) => [key, node[key] as Encoded]));
      if (!Array.isArray(entries)) return { ...(entries as object), entries: true };
      return Object.fromEntries(entries as [string, Stored][]);
    }
    const stored: Record<string, Stored> = {};
    let size = 2;
    for (const key of keys) {
      stored[key] = this.shrink(node[key] as Encoded);
      size += key.length + 3 + this.size;
    }
    return this.bounded(stored, size, 4 * INLINE_BYTES);
  }

  /**
   * Chunks are cut from the front and each names the one before, so an array that has grown by appending
   * shares all but its tail with what was stored earlier. Chunks grow with the array to keep files few, and what is
   * left after the large ones is cut into smaller ones, since every record repeats the tail.
   */
  private array(node: Encoded[]): Stored {
    let last: string | null = null;
    let items: Stored[] = [];
    let sizes: number[] = [];
    let size = 2;
    let chunks = 0;
    let limit = MIN_CHUNK_BYTES;
    for (const item of node) {
      items.push(this.shrink(item));
      size += this.size;
      if (last !== null) sizes.push(this.size);
      if (size < limit) continue;
      last = this.chunk(last, items);
      items = [];
      sizes = [];
      size = 2;
      chunks++;
      limit = MIN_CHUNK_BYTES * 2 ** Math.floor(chunks / 32);
    }
    if (last === null) return this.sized(items, size);
    let from = 0;
    while (limit > MIN_CHUNK_BYTES) {
      limit = Math.max(MIN_CHUNK_BYTES, limit / 8);
      size = 2;
      for (let next = from; next < items.length; next++) {
        size += sizes[next] as number;
        if (size < limit) continue;
        last = this.chunk(last, items.slice(from, next + 1));
        from = next + 1;
        size = 2;
      }
    }
    return this.sized({ $: "chunks", last, tail: items.slice(from) }, size + 90);
  }

  private chunk(previous: string | null, items: Stored[]): string {
    return this.write(JSON.stringify({ previous, items } satisfies ArrayChunk));
  }

  private bounded(stored: Stored, size: number, limit = INLINE_BYTES): Stored {
    if (size <= limit) return this.sized(stored, size);
    return this.sized({ $: "json", hash: this.write(JSON.stringify(stored)) }, 90);
  }

  private sized(stored: Stored, size: number): Stored {
    this.size = size;
    return stored;
  }

  private write(data: string | Uint8Array): string {
    const hash = typeof data === "string" ? hashOf("sha256", data) : hashOfBytes(data);
    const file = path.join(this.folder, hash);
    const present = fs.statSync(file, { throwIfNoEntry: false })?.size === Buffer.byteLength(data);
    if (!damaged.delete(file) && present) return hash;
    publish(file, data);
    this.onWritten?.(file, data);
    return hash;
  }

  protected override foundDamaged(hash: string): void {
    damaged.add(path.join(this.folder, hash));
  }
}
