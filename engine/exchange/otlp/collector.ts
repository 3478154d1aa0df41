// The standard OTEL_EXPORTER_OTLP_* variables, and the requests that they call for.
// OpenTelemetry's own exporters retry out of sight, and a run's end must know at once that a collector is down.
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { gzipSync } from "node:zlib";
import { partialSuccess, retryAfter } from "./collector-reply.ts";

export type SignalName = "traces" | "logs";

export interface Collector {
  /** With no credentials, for messages. */
  address: string;
  json: boolean;
  /** Gives what the collector says that it left out, if anything. Rejects with a `Refusal` if it took nothing. */
  post(body: Uint8Array): Promise<string | undefined>;
}

export interface Refusal extends Error {
  code?: string;
  /** Sending the same again is of no use. */
  lasting?: boolean;
  /** How long the collector asks to be left alone. */
  waitMs?: number | undefined;
}

const RETRYABLE = new Set([429, 502, 503, 504]);

const variable = (name: string): string | undefined => process.env[`OTEL_${name}`]?.trim() || undefined;

/** There is no default address: nothing is sent unless one is given. */
function endpointOf(signal: SignalName): string | undefined {
  const upper = signal.toUpperCase();
  if (variable("SDK_DISABLED")?.toLowerCase() === "true" || variable(`${upper}_EXPORTER`) === "none")
    return undefined;
  const base = variable("EXPORTER_OTLP_ENDPOINT")?.replace(/\/$/, "");
  return variable(`EXPORTER_OTLP_${upper}_ENDPOINT`) ?? (base && `${base}/v1/${signal}`);
}

/** Throws where the variables ask for what cannot be done. */
export function collectorFor(signal: SignalName): Collector | undefined {
  const endpoint = endpointOf(signal);
  if (endpoint === undefined) return undefined;
  const setting = (name: string): string | undefined =>
    variable(`EXPORTER_OTLP_${signal.toUpperCase()}_${name}`) ?? variable(`EXPORTER_OTLP_${name}`);
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    throw new Error("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL that starts with http:// or https://");
  const protocol = setting("PROTOCOL") ?? "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json")
    throw new Error(
      `OTEL_EXPORTER_OTLP_PROTOCOL is ${protocol}, and Flowscope speaks http/protobuf and http/json`,
    );
  const url = new URL(endpoint);
  const json = protocol === "http/json";
  const gzip = setting("COMPRESSION") === "gzip";
  const pairs = (setting("HEADERS") ?? "").split(",").flatMap((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    return key ? [[key.trim(), decodeURIComponent(value ?? "").trim()]] : [];
  });
  const [ca, cert, key] = ["CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"]
    .map(setting)
    .map((file) => (file === undefined ? undefined : fs.readFileSync(file)));
  const headers = {
    ...(Object.fromEntries(pairs) as Record<string, string>),
    "Content-Type": json ? "application/json" : "application/x-protobuf",
    ...(gzip ? { "Content-Encoding": "gzip" } : {}),
  };
  const timeout = Number(setting("TIMEOUT")) || 10_000;
  const post = (body: Uint8Array): Promise<string | undefined> =>
    new Promise((resolve, reject) => {
      const options = { method: "POST", headers, ca, cert, key, signal: AbortSignal.timeout(timeout) };
      const request = (url.protocol === "https:" ? https : http).request(url, options, (response) => {
        const status = response.statusCode ?? 0;
        if (status >= 200 && status < 300) return resolve(partialSuccess(response, signal, json));
        const waitMs = retryAfter(response.resume().headers["retry-after"]);
        reject(Object.assign(new Error(`HTTP ${status}`), { lasting: !RETRYABLE.has(status), waitMs }));
      });
      request.on("error", reject).end(gzip ? gzipSync(body) : body);
    });
  return { address: url.origin + url.pathname, json, post };
}
