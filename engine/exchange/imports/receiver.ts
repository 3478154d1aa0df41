// OTLP/HTTP: traces and logs, as JSON or protobuf, gzipped or not.
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { gunzipSync } from "node:zlib";
import { InputError } from "../../system/input-error.ts";
import { userText } from "../../system/user-text.ts";
import { jsonDocuments } from "./json-documents.ts";
import { MAX_REQUEST_BYTES } from "./limits.ts";
import { LiveTraces } from "./live-traces.ts";
import { readOtlp } from "./otlp-json.ts";
import { decodeRequest, encodeReply } from "./otlp-protobuf.ts";
import type { Reading } from "./signals.ts";
import { byTrace } from "./trace-run.ts";

export interface Receiver {
  url: string;
  close(): Promise<void>;
}

const [JSON_TYPE, PROTOBUF] = ["application/json", "application/x-protobuf"];
const ROUTES = new Map([
  ["/v1/traces", { signal: "traces", list: "resourceSpans", rejected: "rejectedSpans" } as const],
  ["/v1/logs", { signal: "logs", list: "resourceLogs", rejected: "rejectedLogRecords" } as const],
]);
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** `report` hears of what no sender can be told. */
export async function startReceiver(
  workspace: string,
  port: number,
  report: (problem: string) => void,
): Promise<Receiver> {
  const traces = new LiveTraces(workspace, report);
  const server = http.createServer((request, response) => {
    const type = request.headers["content-type"]?.split(";")[0]?.trim().toLowerCase();
    const reply = (status: number, body: string | Uint8Array): void => {
      response
        .writeHead(status, { "Content-Type": type === PROTOBUF ? PROTOBUF : JSON_TYPE, Allow: "POST" })
        .end(body);
    };
    receive(request, type, traces).then(
      (body) => reply(200, body),
      (error: Error) => {
        const { message } = error;
        // A full disk, or a run that an import holds, may pass: 503 has the sender try again.
        const status = error instanceof Refusal ? error.status : 503;
        reply(status, type === PROTOBUF ? encodeReply("Status", { message }) : JSON.stringify({ message }));
      },
    );
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code;
    throw new InputError(`Port ${port} cannot be used for OTLP (${reason}). Give --otlp-port another.`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
      traces.close();
    },
  };
}

async function receive(
  request: IncomingMessage,
  type: string | undefined,
  traces: LiveTraces,
): Promise<string | Uint8Array> {
  const { host = "", origin, "content-encoding": encoding = "identity" } = request.headers;
  // Exporters carry no token, so it is these two that keep web pages out.
  if (!LOOPBACK.test(host) || origin !== undefined)
    throw new Refusal(403, "Only programs on this machine may send here.");
  const route = ROUTES.get(request.url?.split("?")[0] ?? "");
  if (!route) throw new Refusal(404, "Flowscope receives /v1/traces and /v1/logs.");
  if (request.method !== "POST") throw new Refusal(405, "OTLP is sent by POST.");
  if (type !== JSON_TYPE && type !== PROTOBUF)
    throw new Refusal(415, `Content-Type must be ${PROTOBUF} or ${JSON_TYPE}.`);
  if (!/^(gzip|identity)$/i.test(encoding))
    throw new Refusal(415, "Content-Encoding must be gzip, or absent.");

  const reading: Reading = { signals: [], refused: [], traceless: 0 };
  const sent = await bodyOf(request);
  try {
    const body = /gzip/i.test(encoding) ? gunzipSync(sent, { maxOutputLength: MAX_REQUEST_BYTES }) : sent;
    const problem = readOtlp(
      type === PROTOBUF ? decodeRequest(route.signal, body) : jsonOf(body, route.list),
      reading,
    );
    if (problem !== undefined) throw new Error(problem);
    byTrace(reading.signals, "it");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw new Refusal(
      400,
      `The body is not OTLP ${route.signal} that can be taken: ${(error as Error).message}`,
    );
  }
  traces.add(reading.signals);

  const rejected = reading.refused.length + reading.traceless;
  const errorMessage = reading.refused[0] ?? "A log record that belongs to no trace belongs to no run.";
  if (type === PROTOBUF)
    return encodeReply("Response", rejected > 0 ? { partialSuccess: { rejected, errorMessage } } : {});
  return JSON.stringify(
    rejected > 0 ? { partialSuccess: { [route.rejected]: String(rejected), errorMessage } } : {},
  );
}

function jsonOf(body: Uint8Array, list: string): unknown {
  const { documents, cut } = jsonDocuments(userText(body, "it"), "the body");
  const value = documents[0]?.value;
  if (documents.length !== 1 || cut !== undefined) throw new Error("it must be one whole JSON object.");
  // Unknown fields are ignored, but these would be data lost without a word.
  const stray = Object.keys(value as object).find(
    (key) => key !== list && /^resource_?(spans|logs|metrics)$/i.test(key),
  );
  if (stray) throw new Error(`it has ${stray} where ${list} belongs.`);
  return value;
}

/** What comes after the limit is read and dropped, since a sender that is cut off never sees the answer. */
function bodyOf(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_REQUEST_BYTES) return void chunks.push(chunk);
      chunks.length = 0;
      reject(tooLarge());
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
}

function tooLarge(): Refusal {
  return new Refusal(
    413,
    `A request may hold ${MAX_REQUEST_BYTES >> 20} MiB after decompression. Send smaller batches.`,
  );
}
