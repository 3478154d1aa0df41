import type { Writable } from "node:stream";

const drains = new WeakMap<Writable, Promise<void>>();

/** Gives a promise if the stream is full, which resolves once it has room or has lost its reader. */
export function pacedWrite(stream: Writable, data: string | Uint8Array): Promise<void> | undefined {
  stream.write(data);
  if (!stream.writableNeedDrain) return undefined;
  const drain = drains.get(stream) ?? nextDrain(stream);
  drains.set(stream, drain);
  return drain;
}

function nextDrain(stream: Writable): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done);
      drains.delete(stream);
      resolve();
    };
    stream.on("drain", done).on("close", done);
  });
}
