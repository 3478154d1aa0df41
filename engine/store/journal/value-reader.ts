import { InputError } from "../../system/input-error.ts";
import { isEncodedObject, mapChildren, type Encoded } from "../../values/encoded.ts";
import { hashOfBytes } from "../../values/hash.ts";
import type { Json } from "../../values/inspect.ts";
import type { Files } from "./files.ts";

/** An encoded value as the journal holds it: JSON, whose large parts are in files named by their content. */
export type Stored = Json;

type Link =
  | { $: "base64"; text: string }
  | { $: "bytes" | "json"; hash: string }
  | { $: "chunks"; last: string; tail: Stored[] };

export interface ArrayChunk {
  previous: string | null;
  items: Stored[];
}

export class ValueReader {
  constructor(private readonly files: Files) {}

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
        return parts.reverse().flatMap((part) => part.map((item) => this.get(item)));
      }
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

  private read(hash: string): Buffer {
    const name = fileOf(hash);
    const bytes = this.files.read(name);
    // A power cut can leave a file that has its name and not its content.
    if (bytes && hashOfBytes(bytes) === hash) return bytes;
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
