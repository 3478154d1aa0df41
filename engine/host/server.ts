import { once } from "node:events";
import http from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { InputError } from "../system/input-error.ts";
import { Gate } from "./gate.ts";
import type { LinkState } from "./link-state.ts";
import { isOtherUser } from "./peer-user.ts";

const LINK_PATH = "/link";
const TICKET_PATH = "/open/";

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

/** Answers whoever has been let in. */
export interface Site {
  request(request: http.IncomingMessage, response: http.ServerResponse): void;
  upgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Where the host is on another machine. */
  link?: { readonly state: LinkState; retry(): void };
}

export interface Server {
  /** It holds the token, so it belongs in no log and in no process's arguments. */
  url: string;
  /** Leads to `url` once, for a short time. It may go into a browser's arguments. */
  oneTimeUrl(): string;
  close(): Promise<void>;
}

/** Serves on loopback, and only those whom the gate admits. Port 0 is any free one. */
export async function serve(port: number, site: Site): Promise<Server> {
  const gate = new Gate();
  const server = http.createServer((request, response) => {
    response.setHeaders(HEADERS);
    const [path = ""] = request.url?.split("?") ?? [];
    if (path.startsWith(TICKET_PATH)) {
      if (!isOtherUser(request.socket) && gate.redeem(request, path.slice(TICKET_PATH.length)))
        response.writeHead(303, { Location: `/?token=${gate.token}`, "Cache-Control": "no-store" }).end();
      else refuse(response);
    } else if (path === LINK_PATH) {
      if (!gate.admitsSocket(request)) return refuse(response);
      if (request.method === "POST") site.link?.retry();
      response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" });
      response.end(JSON.stringify(site.link?.state ?? null));
    } else {
      if (!gate.admitsPage(request)) return refuse(response);
      response.setHeader("Set-Cookie", `${gate.cookie(request)}; HttpOnly; SameSite=Lax; Path=/`);
      site.request(request, response);
    }
  });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    if (gate.admitsSocket(request)) site.upgrade(request, socket, head);
    else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
  });
  const close = closerOf(server);

  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code;
    throw new InputError(`Port ${port} cannot be used (${reason}). Choose another, or leave --port out.`);
  }
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/?token=${gate.token}`,
    oneTimeUrl: () => origin + TICKET_PATH + gate.issueTicket(),
    close,
  };
}

/** Also ends the connections that were upgraded, which `closeAllConnections` leaves. */
export function closerOf(server: http.Server): () => Promise<void> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  return async () => {
    const closed = once(server.close(), "close");
    for (const socket of sockets) socket.destroy();
    await closed;
  };
}

function refuse(response: http.ServerResponse): void {
  response.writeHead(403, { "Content-Type": "text/plain; charset=utf-8" });
  response.end("Open the whole address that `flowscope open` printed, with its token.\n");
}
