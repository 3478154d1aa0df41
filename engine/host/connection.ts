import { createBirpc } from "birpc";
import type { WebSocket } from "ws";
import type { Changes, HostFunctions, WindowFunctions } from "./protocol.ts";
import type { Answers } from "../views/panes/answering.ts";

/** A window that has not answered one ping by the next is dropped, and what was queued for it goes too. */
const PING_MS = 30_000;

/** Serves one window, and gives the way to tell it of changes. */
export function connectWindow(
  socket: WebSocket,
  functions: Answers<HostFunctions>,
): (changes: Changes) => void {
  const window = createBirpc<WindowFunctions, Answers<HostFunctions>>(functions, {
    eventNames: ["changed"],
    post: (text: string) => socket.send(text),
    on: (receive: (text: string) => unknown) => {
      socket.on("message", (data: Buffer) => {
        // What is not a call ends its own connection, and nothing else.
        Promise.resolve(receive(data.toString())).catch(() => socket.terminate());
      });
    },
    serialize: (message: { e?: unknown }) =>
      JSON.stringify(
        message.e instanceof Error ? { ...message, e: { message: message.e.message } } : message,
      ),
    deserialize: JSON.parse,
  });
  let answered = true;
  const pings = setInterval(() => {
    if (answered) socket.ping();
    else socket.terminate();
    answered = false;
  }, PING_MS).unref();
  socket.on("pong", () => {
    answered = true;
  });
  socket.on("close", () => clearInterval(pings));
  socket.on("error", () => socket.terminate());
  return (changes) => void window.changed(changes);
}
