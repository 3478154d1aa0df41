import { createHash } from "node:crypto";
import fs from "node:fs";

export interface Measure {
  size: number;
  /** SHA-256, in hex. */
  hash: string;
}

const MAX_PIECE_BYTES = 1 << 20;

/** In pieces, so that a file of any size takes a megabyte of memory. */
export function measureFile(file: string): Measure {
  const sum = createHash("sha256");
  const piece = Buffer.allocUnsafe(MAX_PIECE_BYTES);
  const descriptor = fs.openSync(file, "r");
  let size = 0;
  try {
    for (let read = fs.readSync(descriptor, piece); read > 0; read = fs.readSync(descriptor, piece)) {
      sum.update(piece.subarray(0, read));
      size += read;
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return { size, hash: sum.digest("hex") };
}
