// What a collector says beside its status.
import type { IncomingMessage } from "node:http";
import * as otlp from "@opentelemetry/otlp-transformer";
import { z } from "zod";

const MAX_REPLY_BYTES = 64 << 10;
const MAX_REASON_CHARACTERS = 300;
const MAX_WAIT_MS = 3_600_000;

const READERS = {
  traces: { json: otlp.JsonTraceSerializer, protobuf: otlp.ProtobufTraceSerializer, noun: "spans" },
  logs: { json: otlp.JsonLogsSerializer, protobuf: otlp.ProtobufLogsSerializer, noun: "log records" },
};

const count = z.coerce.number().default(0);
const Reply = z.object({
  partialSuccess: z.object({
    rejectedSpans: count,
    rejectedLogRecords: count,
    errorMessage: z.string().default(""),
  }),
});

/** The header holds seconds or a date. Undefined if it holds neither. */
export function retryAfter(header = ""): number | undefined {
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(0, ms), MAX_WAIT_MS);
}

/** What an accepted request's reply says was left out, or warns of. A body that cannot be read says nothing. */
export async function partialSuccess(
  response: IncomingMessage,
  signal: keyof typeof READERS,
  json: boolean,
): Promise<string | undefined> {
  const reader = READERS[signal];
  try {
    let body = Buffer.alloc(0);
    for await (const chunk of response) {
      body = Buffer.concat([body, chunk as Buffer]);
      if (body.length > MAX_REPLY_BYTES) return undefined;
    }
    const reply = Reply.parse(reader[json ? "json" : "protobuf"].deserializeResponse(body)).partialSuccess;
    const rejected = reply.rejectedSpans + reply.rejectedLogRecords;
    const reason = reply.errorMessage.replaceAll(/\p{Cc}+/gu, " ").slice(0, MAX_REASON_CHARACTERS);
    if (rejected > 0) return `rejected ${rejected} of the ${reader.noun} (${reason || "no reason given"})`;
    return reason === "" ? undefined : `took the ${reader.noun}, with a warning (${reason})`;
  } catch {
    return undefined;
  }
}
