import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import sirv from "sirv";
import { WebSocketServer, type WebSocket } from "ws";
import { InputError } from "../system/input-error.ts";
import { distDir } from "../system/installation.ts";
import { DOWNLOAD_PATH, type Downloads } from "./downloads.ts";
import { Gate } from "./gate.ts";

const MAX_REQUEST_BYTES = 4 << 20;

const HEADERS = new Map([
  [
    "Content-Security-Policy",
    // The editor, maths and charts need inline styles. With nothing to be fetched from elsewhere, a style can tell nobody anything.
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; " +
      "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
  ],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  ["Referrer-Policy", "no-referrer"],
  ["X-Content-Type-Options", "nosniff"],
]);

export interface Server {
  /** With the token. */
  url: string;
  close(): Promise<void>;
}

/** Serves the renderer's files and its sockets, on loopback and only to those whom the gate admits. */
export async function serve(
  port: number,
  downloads: Downloads,
  onSocket: (socket: WebSocket) => void,
): Promise<Server> {
  const gate = new Gate();
  // In `dev` mode files are looked up at each request, so a rebuild needs no restart.
  const files = sirv(path.join(distDir, "renderer"), { dev: true });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_REQUEST_BYTES });
  const server = http.createServer((request, response) => {
    response.setHeaders(HEADERS);
    if (!gate.admitsPage(request)) {
      response.writeHead(403, { "Content-Type": "text/plain; charset=utf-8" });
      response.end("Open the whole address that `flowscope open` printed, with its token.\n");
      return;
    }
    response.setHeader("Set-Cookie", `${gate.cookie(request)}; HttpOnly; SameSite=Lax; Path=/`);
    if (request.url?.startsWith(DOWNLOAD_PATH)) downloads.send(request.url, response);
    else files(request, response);
  });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    if (gate.admitsSocket(request)) sockets.handleUpgrade(request, socket, head, onSocket);
    else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
  });

  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code;
    throw new InputError(`Port ${port} cannot be used (${reason}). Choose another, or leave --port out.`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${gate.token}`,
    async close() {
      const closed = once(server.close(), "close");
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await closed;
    },
  };
}
