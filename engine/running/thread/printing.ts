// What a campaign prints, on its way to the thread that started it.
//
// A loop that prints may never yield, so no promise or callback is kept for each write. The campaign waits for a slow
// reader, as any program does at a full pipe, and so at most `MAX_BACKLOG` of its output is in memory.
import type { MessagePort } from "node:worker_threads";
import { appendOutput, captureOutput } from "../../backends/os/output-capture.ts";
import { outputPath, type OutputStream } from "../../flow/output-files.ts";

/** In characters or bytes. */
const MAX_BACKLOG = 1 << 20;
/** About what a message takes beside its data. */
const MESSAGE_SIZE = 256;

/** Until a promise that it gives has resolved, the data counts as unread. */
export type Printer = (stream: OutputStream, data: string | Uint8Array) => Promise<void> | void;

type Printed = [stream: OutputStream, data: string | Uint8Array];

/** The size of what is unread, in memory that both threads see. */
export function newBacklog(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}

/** On the run's thread. `runDir` gives nothing until the run has begun. */
export function sendPrinted(port: MessagePort, backlog: Int32Array, runDir: () => string | undefined): void {
  captureOutput((stream, data) => {
    const dir = runDir();
    if (dir !== undefined) appendOutput(outputPath(dir, null, 0, stream), data);
    for (let unread = Atomics.load(backlog, 0); unread > MAX_BACKLOG; unread = Atomics.load(backlog, 0))
      Atomics.wait(backlog, 0, unread);
    Atomics.add(backlog, 0, sizeOf(data));
    // A view would be sent with the whole of its buffer.
    port.postMessage([stream, typeof data === "string" ? data : new Uint8Array(data)] satisfies Printed);
  });
}

/** The port also carries calls, which keeps the two in order. */
export function isPrinted(message: unknown): message is Printed {
  return Array.isArray(message);
}

export function receivePrinted([stream, data]: Printed, backlog: Int32Array, print: Printer): void {
  const size = sizeOf(data);
  const read = (): void => {
    if (Atomics.sub(backlog, 0, size) - size <= MAX_BACKLOG / 2) Atomics.notify(backlog, 0);
  };
  const written = print(stream, data);
  if (written) void written.then(read);
  else read();
}

function sizeOf(data: string | Uint8Array): number {
  return Math.min(data.length + MESSAGE_SIZE, 2 * MAX_BACKLOG);
}
