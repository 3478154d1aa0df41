// The entry point of the process that serves Python's `open_run`: "A client" in docs/protocol.md.
//
// It ends with its socket. It owns no run, since those that it starts are detached.
import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { PROTOCOL_VERSION } from "../backends/protocol/messages.ts";
import { readMessages, sendMessage } from "../backends/protocol/socket.ts";
import { messageOf } from "../flow/errors.ts";
import { RemoteClient, type Request } from "./remote-client.ts";

/** For a launch that the client has left to take back what it has made. */
const MAX_CLOSE_MS = 5000;

type Hello = { t: "hello"; protocol: number };

const socket = new Socket({ fd: 0, readable: true, writable: true });
const client = new RemoteClient();
let agreed = false;

async function receive(message: Hello | (Request & { id: number })): Promise<void> {
  if (message.t === "hello") {
    agreed = message.protocol === PROTOCOL_VERSION;
    return;
  }
  const { id } = message;
  try {
    if (!agreed)
      throw new Error(`The engine speaks only version ${PROTOCOL_VERSION} of Flowscope's protocol.`);
    sendMessage(socket, { t: "reply", id, value: await client.answer(message) });
  } catch (error) {
    const name = error instanceof Error ? error.name : "Error";
    sendMessage(socket, { t: "reply", id, error: { name, message: messageOf(error) } });
  }
}

async function close(): Promise<void> {
  await Promise.race([client.close(), sleep(MAX_CLOSE_MS)]);
  process.exit();
}

// A warning that nobody reads any more is no reason to stop.
process.stderr.on("error", () => {});
socket.on("close", () => void close());
sendMessage(socket, { t: "hello", protocol: PROTOCOL_VERSION });
readMessages(socket, (message: Parameters<typeof receive>[0]) => void receive(message), console.error);
