// What the queries take from Node, for an exported page.
import { sha256 } from "@noble/hashes/sha2.js";

export function setTimeout(ms: number): Promise<void> {
  return new Promise((resolve) => globalThis.setTimeout(resolve, ms));
}

interface Hash {
  update(data: string | Uint8Array): Hash;
  digest(encoding: BufferEncoding): string;
}

export function createHash(_algorithm: "sha256"): Hash {
  const state = sha256.create();
  const made: Hash = {
    update: (data) => (state.update(typeof data === "string" ? Buffer.from(data) : data), made),
    digest: (encoding) => Buffer.from(state.digest()).toString(encoding),
  };
  return made;
}

export function hash(
  algorithm: "sha256",
  data: string | Uint8Array,
  encoding: BufferEncoding = "hex",
): string {
  return createHash(algorithm).update(data).digest(encoding);
}

export function isAscii(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte < 128);
}

export function fileURLToPath(url: string): string {
  return decodeURIComponent(new URL(url).pathname).replace(/^\/(?=[a-z]:)/i, "");
}

/** Only the encoder uses these, and a page encodes nothing. */
export const types = {};
export const inspect = {};

/** Stands for Flowscope's own folder, which no path in a page is inside. */
export const packageRoot = "/\0";
