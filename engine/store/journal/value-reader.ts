import { InputError } from "../../system/input-error.ts";
import { isEncodedObject, mapChildren, type Encoded } from "../../values/encoded.ts";
import { hashOfBytes } from "../../values/hash.ts";
import type { Json } from "../../values/inspect.ts";
import { applyPatch, type Patch } from "../../values/patch.ts";
import type { Files } from "./files.ts";

/** An encoded value as the journal holds it: JSON, whose large parts are in files named by their content. */
export type Stored = Json;

type Link =
  | { $: "base64"; text: string }
  | { $: "bytes" | "json"; hash: string }
  | { $: "chunks"; last: string; tail: Stored[]; entries?: true }
  | { $: "patch"; base: string; patch: Stored };

const MAX_KEPT_BASES = 8;

export interface ArrayChunk {
  previous: string | null;
  items: Stored[];
}

export class ValueReader {
  /** Neighbouring states of an agent or a graph patch the same base. They are kept until the reading code yields. */
  private readonly bases = new Map<string, Encoded>();

  constructor(readonly files: Files) {}

  get(stored: Stored): Encoded {
    if (typeof stored !== "object") return stored;
    const link = isEncodedObject(stored) ? (stored as Link) : undefined;
    switch (link?.$) {
      case "base64":
        return Buffer.from(link.text, "base64");
      case "bytes":
        return this.read(link.hash);
      case "json":
        return this.get(this.readJson(link.hash) as Stored);
      case "chunks": {
        const parts = [link.tail];
        for (let hash: string | null = link.last; hash !== null;) {
          const chunk = this.readJson(hash) as ArrayChunk;
          parts.push(chunk.items);
          hash = chunk.previous;
        }
        const items = parts.reverse().flatMap((part) => part.map((item) => this.get(item)));
        return link.entries ? Object.fromEntries(items as [string, Encoded][]) : items;
      }
      case "patch":
        return applyPatch(this.base(link.base), this.get(link.patch) as Patch);
      default:
        return mapChildren(stored, (child) => this.get(child as Stored));
    }
  }

  /** Of the file that a link names. */
  sizeOf(hash: string): number {
    return this.files.size(fileOf(hash)) ?? 0;
  }

  /** What a link names, with the links in it unread. */
  readJson(hash: string): unknown {
    return JSON.parse(this.read(hash).toString());
  }

  protected foundDamaged(_hash: string): void {}

  private base(hash: string): Encoded {
    const { bases } = this;
    const value = bases.get(hash) ?? this.get(this.readJson(hash) as Stored);
    if (bases.size === 0) queueMicrotask(() => bases.clear());
    bases.delete(hash);
    bases.set(hash, value);
    if (bases.size > MAX_KEPT_BASES) bases.delete(bases.keys().next().value as string);
    return value;
  }

  private read(hash: string): Buffer {
    const name = fileOf(hash);
    const bytes = this.files.read(name);
    // A power cut can leave a file that has its name and not its content.
    if (bytes && (hashOfBytes(bytes) === hash || this.files.isMasked?.(name))) return bytes;
    if (bytes) this.foundDamaged(hash);
    const fault = bytes ? "damaged" : "missing";
    throw new InputError(
      `The stored value ${this.files.dir}/${name} is ${fault}. Restore it from a copy of the run's folder.`,
    );
  }
}

function fileOf(hash: string): string {
  return `values/${hash.replace(/\W/g, "")}`;
}
