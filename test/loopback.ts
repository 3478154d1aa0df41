// A server on a port that the system gives it, for as long as the current test runs.
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  path: string;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

export async function loopback(answer: (request: Received, response: http.ServerResponse) => unknown) {
  const requests: Received[] = [];
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const received = { path: request.url!, headers: request.headers, body };
    requests.push(received);
    await answer(received, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as any).port}`, requests, server };
}
