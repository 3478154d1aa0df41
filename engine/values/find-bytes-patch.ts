import type { Part } from "./patch.ts";

/** Bytes are matched in blocks of this size, since a shorter match is not worth its place in a patch. */
const BLOCK = 32;
/** What is compared in one native call. */
const STRIDE = 4096;
/** A search may read all the earlier bytes, so only this many may fail, or find what lies far off. */
const MAX_LONG_SEARCHES = 16;
/** What those may read in all. One is always made. */
const MAX_SEARCHED = 1 << 24;

/** Follows bytes that were appended to, changed in place, or shifted, as by a sliding window or a new column. */
export function bytesParts(earlierBytes: Uint8Array, laterBytes: Uint8Array): Part[] {
  const [earlier, later] = [asBuffer(earlierBytes), asBuffer(laterBytes)];
  const parts: Part[] = [];
  /** Where the bytes that are in no part yet begin. */
  let unmatched = 0;
  /** How much further on the earlier bytes had what was last matched. */
  let shift = 0;
  let searches = Math.min(MAX_LONG_SEARCHES, MAX_SEARCHED / earlier.length);
  let searchAt = BLOCK;
  for (let at = 0; at < later.length;) {
    let length = matchLength(earlier, at + shift, later, at);
    const appended = unmatched + shift >= earlier.length;
    if (length < BLOCK && !appended && at >= searchAt && searches > 0 && at + BLOCK <= later.length) {
      const found = search(earlier, later.subarray(at, at + BLOCK), unmatched + shift);
      if (found === -1 || Math.abs(found - at - shift) > STRIDE) searches--;
      searchAt = at + 2 * (at - unmatched);
      if (found !== -1) shift = found - at;
      length = matchLength(earlier, at + shift, later, at);
    }
    if (length < BLOCK) {
      // Ever faster through what is new. A match is followed back to its start.
      at += BLOCK * (1 + Math.floor((at - unmatched) / STRIDE));
      continue;
    }
    const end = at + length;
    while (at > unmatched && later[at - 1] === earlier[at - 1 + shift]) at--;
    if (at > unmatched) parts.push({ add: new Uint8Array(later.subarray(unmatched, at)) });
    parts.push([at + shift, end + shift]);
    at = end;
    unmatched = end;
    searchAt = end + 2 * BLOCK;
  }
  if (unmatched < later.length)
    parts.push({ add: unmatched === 0 ? laterBytes : new Uint8Array(later.subarray(unmatched)) });
  return parts;
}

function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}

function search(earlier: Buffer, block: Buffer, from: number): number {
  const ahead = earlier.indexOf(block, from);
  return ahead === -1 ? earlier.subarray(0, from + BLOCK).indexOf(block) : ahead;
}

function matchLength(a: Buffer, aStart: number, b: Buffer, bStart: number): number {
  const most = Math.min(a.length - aStart, b.length - bStart);
  let length = 0;
  while (length < most && a[aStart + length] === b[bStart + length]) {
    length++;
    if (length !== BLOCK) continue;
    const sameStride = (): boolean =>
      a.compare(b, bStart + length, bStart + length + STRIDE, aStart + length, aStart + length + STRIDE) ===
      0;
    while (length + STRIDE <= most && sameStride()) length += STRIDE;
  }
  return length;
}
