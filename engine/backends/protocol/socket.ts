import type { Socket } from "node:net";
import { encodeMessage, MalformedMessage, MessageReader } from "./encoding.ts";

/** A worker process has the protocol on a descriptor of its own, since native code writes to 1 and 2. */
export const PROTOCOL_FD = 3;
/** The file for the results of batches, if the worker has one. */
export const RESULTS_FD = 4;

/** `sent` is called once the message has left this process. */
export function sendMessage(socket: Socket, message: unknown, sent?: () => void): void {
  const pieces = encodeMessage(message);
  const last = pieces.pop() as Uint8Array;
  for (const piece of pieces) socket.write(piece);
  socket.write(last, sent);
}

/** Nothing more is read after `malformed` has been called. */
export function readMessages<T>(
  socket: Socket,
  receive: (message: T) => void,
  malformed: (error: Error) => void,
): void {
  const reader = new MessageReader((message) => receive(message as T));
  socket.on("data", (chunk: Buffer) => {
    try {
      reader.push(chunk);
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      socket.destroy();
      malformed(error);
    }
  });
  // The other end has died, which its exit reports.
  socket.on("error", () => {});
}
