/**
 * A message as bytes: the number of its parts, the length of each, and the parts. Numbers are 32 bits, big-endian.
 * The first part is the message as JSON. What JSON cannot hold is a later part, with a reference in its place.
 */

const WORD = 4;
/** V8 makes no string of more than about 512 MiB, and the values that one task depends on can add up to more. */
const MAX_JSON_BYTES = 500_000_000;
/** Beyond this, the bytes are something else than a message. */
const MAX_PARTS = 1 << 26;
/** Up to this size, one copy is cheaper than several writes. */
const MAX_JOINED_BYTES = 1 << 16;

type Part = string | Uint8Array;
type Reference = { $: "bytes" | "json"; part: number };

/** The pieces are to be written in order. Large bytes among them are the message's own, and not copies. */
export function encodeMessage(message: unknown, maxJsonBytes = MAX_JSON_BYTES): Uint8Array[] {
  const parts: Part[] = [""];
  parts[0] = jsonOf(withoutBytes(message, parts), parts, maxJsonBytes);
  const lengths = parts.map((part) => Buffer.byteLength(part));
  const headerLength = WORD * (1 + parts.length);
  const total = lengths.reduce((sum, length) => sum + length, headerLength);
  const joined = total <= MAX_JOINED_BYTES;
  const head = Buffer.allocUnsafe(joined ? total : headerLength);
  head.writeUInt32BE(parts.length);
  lengths.forEach((length, index) => head.writeUInt32BE(length, WORD * (1 + index)));
  if (!joined) return [head, ...parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part))];
  let offset = headerLength;
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string") head.write(part, offset);
    else head.set(part, offset);
    offset += lengths[index] as number;
  }
  return [head];
}

/** For bytes that hold one whole message, as a file does. Throws if they do not. */
export function decodeMessage(bytes: Buffer): unknown {
  const messages: unknown[] = [];
  const reader = new MessageReader((message) => messages.push(message));
  reader.push(bytes);
  if (messages.length !== 1 || !reader.idle) throw new Error("it does not hold one whole message");
  return messages[0];
}

/** Finds the messages in a stream, however that is cut into chunks. */
export class MessageReader {
  private unread: Buffer = Buffer.alloc(0);
  /** A piece that spans chunks. Each is copied in as it comes, so that a large part is never in memory twice. */
  private partial: { piece: Buffer; filled: number } | undefined;
  /** Of the message being read: how many parts it has, their lengths, and those that are whole. */
  private count: number | undefined;
  private lengths: Buffer | undefined;
  private parts: Buffer[] = [];

  constructor(private readonly onMessage: (message: unknown) => void) {}

  /** Whether it stands between two messages. */
  get idle(): boolean {
    return this.count === undefined && !this.partial && this.unread.length === 0;
  }

  /** Throws `MalformedMessage` at bytes that are no message, after which the stream is of no more use. */
  push(chunk: Buffer): void {
    this.unread = this.unread.length === 0 ? chunk : Buffer.concat([this.unread, chunk]);
    for (let parts = this.nextParts(); parts; parts = this.nextParts()) this.onMessage(assemble(parts));
  }

  private nextParts(): Buffer[] | undefined {
    this.count ??= this.take(WORD)?.readUInt32BE();
    const { count, parts } = this;
    if (count === undefined) return undefined;
    if (count === 0 || count > MAX_PARTS) throw new MalformedMessage(`a message cannot have ${count} parts`);
    this.lengths ??= this.take(WORD * count);
    if (!this.lengths) return undefined;
    while (parts.length < count) {
      const part = this.take(this.lengths.readUInt32BE(WORD * parts.length));
      if (!part) return undefined;
      parts.push(part);
    }
    this.count = undefined;
    this.lengths = undefined;
    this.parts = [];
    return parts;
  }

  private take(length: number): Buffer | undefined {
    const { unread } = this;
    if (!this.partial && unread.length >= length) {
      this.unread = unread.subarray(length);
      return unread.subarray(0, length);
    }
    if (unread.length === 0) return undefined;
    const { piece, filled } = this.partial ?? { piece: Buffer.allocUnsafe(length), filled: 0 };
    const copied = unread.copy(piece, filled);
    this.unread = unread.subarray(copied);
    this.partial = filled + copied < length ? { piece, filled: filled + copied } : undefined;
    return this.partial ? undefined : piece;
  }
}

export class MalformedMessage extends Error {}

function refer(kind: Reference["$"], part: Part, parts: Part[]): Reference {
  parts.push(part);
  return { $: kind, part: parts.length - 1 };
}

/** Copies only what leads to bytes or to an infinity, which an option such as `timeoutMs` may be. */
function withoutBytes(node: unknown, parts: Part[]): unknown {
  if (node === Infinity || node === -Infinity) return refer("json", node > 0 ? "1e999" : "-1e999", parts);
  if (typeof node !== "object" || node === null) return node;
  if (node instanceof Uint8Array) return refer("bytes", node, parts);
  return replaceChildren(node, withoutBytes, parts);
}

function jsonOf(node: unknown, parts: Part[], maxBytes: number): string {
  if (typeof node !== "object" || node === null) return JSON.stringify(node);
  try {
    const text = JSON.stringify(node);
    if (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes) return text;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  const apart = (child: unknown): unknown =>
    (typeof child === "object" && child !== null && !isReference(child)) || typeof child === "string"
      ? refer("json", jsonOf(child, parts, maxBytes), parts)
      : child;
  return JSON.stringify(replaceChildren(node, apart, parts));
}

function assemble(parts: Buffer[]): unknown {
  try {
    const message: unknown = JSON.parse((parts[0] as Buffer).toString());
    return parts.length === 1 ? message : withParts(message, parts);
  } catch (cause) {
    throw new MalformedMessage((cause as Error).message, { cause });
  }
}

function withParts(node: unknown, parts: Buffer[]): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (!isReference(node)) return replaceChildren(node, withParts, parts);
  const part = parts[node.part];
  if (!part) throw new Error(`a message has no part ${node.part}`);
  if (node.$ === "json") return withParts(JSON.parse(part.toString()), parts);
  // A small view would keep its whole chunk alive, and a thread that is sent the view would be sent the chunk.
  if (part.length <= MAX_JOINED_BYTES) return new Uint8Array(part);
  return new Uint8Array(part.buffer, part.byteOffset, part.length);
}

function isReference(node: object): node is Reference {
  const { $: kind, part } = node as Partial<Reference>;
  return (kind === "bytes" || kind === "json") && typeof part === "number";
}

/** The node itself if `replace` changes none of its children, and else a copy. */
function replaceChildren<P>(node: object, replace: (child: unknown, parts: P) => unknown, parts: P): object {
  if (Array.isArray(node)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < node.length; index++) {
      const child = replace(node[index], parts);
      if (child === node[index]) continue;
      copy ??= node.slice();
      copy[index] = child;
    }
    return copy ?? node;
  }
  const fields = node as Record<string, unknown>;
  let copy: Record<string, unknown> | undefined;
  for (const key in fields) {
    const child = replace(fields[key], parts);
    if (child === fields[key]) continue;
    copy ??= { ...fields };
    copy[key] = child;
  }
  return copy ?? node;
}
