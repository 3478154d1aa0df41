// The window's one line to its host: a typed RPC over a WebSocket, or over a worker in an exported page. Everything
// that the window knows comes through `host`. A call fails at once while the line is down, and is never sent twice.
import { createBirpc } from "birpc";
import { create } from "zustand";
import type { Changes, HostFunctions, MaxRequestMib, WindowFunctions } from "../../engine/host/protocol.ts";
import { readLink, useLink, withToken } from "./link.ts";

const RETRY_MS = 1000;
const MAX_SILENCE_MS = 30_000;
/** The host closes the connection at a larger one, which would fail every other call too. */
const MAX_REQUEST_MIB: MaxRequestMib = 4;

export const useConnection = create<{ state: "connecting" | "open" | "lost" }>(() => ({
  state: "connecting",
}));

const listeners = new Set<(changes: Changes) => void>();
let socket: WebSocket | undefined;
let worker: Worker | undefined;
let receive: (text: string) => void;

export const host = createBirpc<HostFunctions, WindowFunctions>(
  { changed: (changes) => listeners.forEach((listener) => listener(changes)) },
  {
    post(text: string) {
      if (worker) return worker.postMessage(text);
      if (socket?.readyState !== WebSocket.OPEN) throw new Error("There is no connection to Flowscope.");
      if (new TextEncoder().encode(text).length > MAX_REQUEST_MIB * 2 ** 20)
        throw new Error(
          `The window can send at most ${MAX_REQUEST_MIB} MiB at a time. Put long data in a file, and give its path.`,
        );
      socket.send(text);
    },
    on(listener) {
      receive = listener;
    },
    serialize: JSON.stringify,
    deserialize: JSON.parse,
    // A cancel takes as long as the work takes to stop.
    timeout: -1,
  },
);

export function onChanges(listener: (changes: Changes) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Connects, and keeps connecting again for as long as the page lives. */
export function connect(): void {
  keepToken();
  if (!socket) void readLink();
  const opened = new WebSocket(`ws://${location.host}${withToken("/rpc")}`);
  socket = opened;
  let heard = true;
  // A tunnel that dies closes nothing, so silence has to be noticed.
  const watch = setInterval(() => {
    if (!heard) return lose();
    heard = false;
    host.workspace().catch(() => {});
  }, MAX_SILENCE_MS);
  function lose(): void {
    clearInterval(watch);
    opened.onclose = null;
    opened.onmessage = null;
    opened.close();
    useConnection.setState({ state: "lost" });
    void host.$rejectPendingCalls(({ reject }) => reject(new Error("The connection to Flowscope was lost.")));
    if (useLink.getState().link) void readLink();
    setTimeout(connect, RETRY_MS);
  }
  opened.onopen = () => {
    // A new link may lead to another login node.
    if (useLink.getState().link) void readLink();
    useConnection.setState({ state: "open" });
  };
  opened.onmessage = (event: MessageEvent<string>) => {
    heard = true;
    receive(event.data);
  };
  opened.onclose = lose;
}

/** An exported page has its host in a worker. */
export function connectWorker(to: Worker): void {
  worker = to;
  worker.onmessage = (event: MessageEvent<string>) => receive(event.data);
  useConnection.setState({ state: "open" });
}

/** Moves the token from the address bar to storage that only this host and port can read. */
function keepToken(): void {
  const token = new URLSearchParams(location.search).get("token");
  if (token !== null) {
    localStorage.setItem("token", token);
    history.replaceState(null, "", `/${location.hash}`);
  }
}
