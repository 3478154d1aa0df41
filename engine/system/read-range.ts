import fs from "node:fs";

/** As much of the range as the file has. A negative position counts from the end. */
export function readRange(file: string, position: number, length = Infinity): Buffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(descriptor);
    const from = position < 0 ? Math.max(0, size + position) : position;
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - from)));
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, from));
  } finally {
    fs.closeSync(descriptor);
  }
}
