// Passes a window's requests over the link. Only paths and the handshake's headers go: no token, and none of the
// cookies that a browser sends to every port of this machine.
import { once } from "node:events";
import http from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Site } from "../server.ts";
import type { Link } from "./link.ts";
import type { Connection } from "./ssh.ts";
import { splice } from "./wire.ts";

const RETRY_MS = 1000;
const HANDSHAKE_HEADERS = ["connection", "upgrade", "sec-websocket-key", "sec-websocket-version"];
const ANSWER_HEADERS = ["content-type", "content-length", "content-disposition", "cache-control"];

const LINK_DOWN_PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark"><title>Flowscope</title>
<body style="font: 14px system-ui; margin: 3em"><p role="alert">The SSH link is down. Runs do not need it.
This page comes back with the link. The terminal of <code>flowscope open</code> says more.</p></body></html>`;

export function tunnelTo(link: Link): Site {
  return {
    link,
    request(request, response) {
      if (pathOf(request) === "/" && !link.connection)
        response.writeHead(503, { "Content-Type": "text/html", Refresh: "2" }).end(LINK_DOWN_PAGE);
      else forward(link, pathOf(request), response).catch(() => response.destroy());
    },
    upgrade(request, socket, head) {
      const stream = tryOpen(link.connection);
      if (!stream) return void socket.destroy();
      const headers = HANDSHAKE_HEADERS.map((name) => `${name}: ${String(request.headers[name])}\r\n`);
      stream.write(`GET ${pathOf(request)} HTTP/1.1\r\nHost: host\r\n${headers.join("")}\r\n`);
      socket.unshift(head);
      splice(socket, stream);
    },
  };
}

/** Waits out a link that is down, since a browser never asks again for a part of the page's code that has failed. */
async function forward(link: Link, path: string, response: http.ServerResponse): Promise<void> {
  const left = new AbortController();
  response.on("close", () => left.abort());
  const { signal } = left;
  for (;;) {
    const connection = await link.whenUp(signal);
    const stream = tryOpen(connection);
    const request = stream && http.get({ path, signal, createConnection: () => stream });
    const answer = await (
      request &&
      once(
        request.on("error", () => {}),
        "response",
      )
    )?.then(
      ([message]) => message as http.IncomingMessage,
      () => undefined,
    );
    if (answer) {
      for (const name of ANSWER_HEADERS)
        if (answer.headers[name]) response.setHeader(name, answer.headers[name]);
      // A download's stricter policy holds beside ours.
      const policy = answer.headers["content-security-policy"];
      if (policy) response.appendHeader("Content-Security-Policy", policy);
      return pipeline(answer, response.writeHead(answer.statusCode ?? 502));
    }
    await sleep(RETRY_MS, null, { signal });
  }
}

/** A session refuses new streams a moment before its ssh is known to have ended. */
function tryOpen(connection: Connection | undefined): ReturnType<Connection["open"]> | undefined {
  try {
    return connection?.open();
  } catch {
    return undefined;
  }
}

function pathOf({ url = "/" }: http.IncomingMessage): string {
  return url.replace(/\?.*/s, "");
}
