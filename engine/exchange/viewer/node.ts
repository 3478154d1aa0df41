// What the host's queries take from Node's other modules, for an exported page.
import { sha256 } from "@noble/hashes/sha2.js";
import { readOnly } from "./files.ts";

/** No path is inside it. */
export const packageRoot = "/\0";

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

// Modules that the queries import use these too, but only to write, or to look for live processes.
export { readOnly as randomBytes, readOnly as randomUUID };
export const types = {};
export default {};
