// The thread that follows a run's journal and sends its spans and events to a collector. The run never waits for it.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import * as otlp from "@opentelemetry/otlp-transformer";
import { detectResources, envDetector } from "@opentelemetry/resources";
import { collectorFor, type Collector } from "./collector.ts";
import { otlpForm, PER_REQUEST } from "./otlp-export.ts";
import { UnsentRows } from "./unsent-rows.ts";

const SEND_EVERY_MS = 500;
const RETRY_EVERY_MS = 5000;
/** Once the run has ended, a collector that leaves a request unanswered for this long is given up. */
const PATIENCE_MS = 2000;

const parent = parentPort as MessagePort;
const rows = new UnsentRows(workerData as string);
const [traces, logs] = [collectorFor("traces"), collectorFor("logs")];
const described = detectResources({ detectors: [envDetector] });
let over = false;
const ending = once(parent, "message").then(() => {
  over = true;
});

/** False when some are left, to be tried again. */
async function send<Row>(
  collector: Collector | undefined,
  waiting: Row[],
  serialize: (some: Row[]) => Uint8Array | undefined,
): Promise<boolean> {
  if (!collector) waiting.length = 0;
  while (collector && waiting.length > 0) {
    const body = serialize(waiting.slice(0, PER_REQUEST)) ?? new Uint8Array();
    const impatience = Promise.all([ending, sleep(PATIENCE_MS)]).then(() =>
      Promise.reject(new Error("no answer")),
    );
    try {
      await Promise.race([collector.post(body), impatience]);
    } catch (error) {
      const { message, code, lasting } = error as Error & { code?: string; lasting?: boolean };
      parent.postMessage(`${collector.address} did not take them (${message || code})`);
      if (!lasting) return false;
    }
    waiting.splice(0, PER_REQUEST);
  }
  return true;
}

async function sendAll(): Promise<boolean> {
  const form = otlpForm(rows, described);
  const spanSerializer = traces?.json ? otlp.JsonTraceSerializer : otlp.ProtobufTraceSerializer;
  const logSerializer = logs?.json ? otlp.JsonLogsSerializer : otlp.ProtobufLogsSerializer;
  const sent = await Promise.all([
    send(traces, rows.spans, (some) => spanSerializer.serializeRequest(form.spans(some))),
    send(logs, rows.logs, (some) => logSerializer.serializeRequest(form.logs(some))),
  ]);
  rows.markIfAllSent();
  return !sent.includes(false);
}

while (!over) {
  rows.refresh();
  const taken = await sendAll();
  if (over && !taken) process.exit();
  await Promise.race([ending, sleep(taken ? SEND_EVERY_MS : RETRY_EVERY_MS)]);
}
rows.readLast();
await sendAll();
process.exit();
