// The thread that follows a run's journal and sends its spans and events to a collector. The run never waits for it.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import * as otlp from "@opentelemetry/otlp-transformer";
import { detectResources, envDetector } from "@opentelemetry/resources";
import { maskFor } from "../../store/runs/known-keys.ts";
import { workspaceOfRun } from "../../store/runs/workspace.ts";
import { collectorFor, type Collector, type Refusal } from "./collector.ts";
import { otlpForm, PER_REQUEST } from "./otlp-export.ts";
import type { Report } from "./send-run.ts";
import { UnsentRows } from "./unsent-rows.ts";

const SEND_EVERY_MS = 500;
const RETRY_EVERY_MS = 5000;
/** Once the run has ended, a collector that leaves a request unanswered for this long is given up. */
const PATIENCE_MS = 2000;
/** And one that asks for time with `Retry-After` gets this much in all. */
const MAX_LAST_WAIT_MS = 10_000;

const parent = parentPort as MessagePort;
const dir = workerData as string;
const rows = new UnsentRows(dir);
const [traces, logs] = [collectorFor("traces"), collectorFor("logs")];
const described = detectResources({ detectors: [envDetector] });
/** When each collector that refused a request is next tried. `asked` is its refusal, if it named that time itself. */
const pauses = new Map<Collector, { until: number; asked: string | undefined }>();
let over = false;
let deadline = Infinity;
const ending = once(parent, "message").then(() => {
  over = true;
  deadline = performance.now() + MAX_LAST_WAIT_MS;
});

function report(kind: Report["kind"], { address }: Collector, what: string): void {
  parent.postMessage({ kind, text: `${address} ${what}` } satisfies Report);
}

function isPaused(collector: Collector): boolean {
  return (pauses.get(collector)?.until ?? 0) > performance.now();
}

/** Once the run has ended there is no later round, so a wait that the collector asked for is sat out here. */
async function waitedOut(collector: Collector): Promise<boolean> {
  const { until = 0, asked } = pauses.get(collector) ?? {};
  if (asked === undefined) return true;
  if (until > deadline) {
    report("unsent", collector, `asks for more time than the end of a run waits (${asked})`);
    return false;
  }
  await sleep(Math.max(0, until - performance.now()));
  return true;
}

/** False when it has given up, which it does only once the run has ended. Till then what is left is tried again. */
async function send<Row>(
  collector: Collector | undefined,
  waiting: Row[],
  serialize: (some: Row[]) => Uint8Array | undefined,
): Promise<boolean> {
  if (!collector) waiting.length = 0;
  while (collector && waiting.length > 0) {
    if (!over && isPaused(collector)) return true;
    if (over && !(await waitedOut(collector))) return false;
    pauses.delete(collector);
    const body = serialize(waiting.slice(0, PER_REQUEST)) ?? new Uint8Array();
    const impatience = Promise.all([ending, sleep(PATIENCE_MS)]).then(() =>
      Promise.reject(new Error("no answer")),
    );
    try {
      const leftOut = await Promise.race([collector.post(body), impatience]);
      if (leftOut !== undefined) report("partial", collector, leftOut);
    } catch (error) {
      const { message, code, lasting, waitMs } = error as Refusal;
      const asked = lasting || waitMs === undefined ? undefined : message;
      const until = performance.now() + Math.max(waitMs ?? RETRY_EVERY_MS, SEND_EVERY_MS);
      if (!lasting) pauses.set(collector, { until, asked });
      if (asked !== undefined) continue;
      report("unsent", collector, `did not take them (${message || code})`);
      if (!lasting) return !over;
    }
    waiting.splice(0, PER_REQUEST);
  }
  return true;
}

async function sendAll(): Promise<boolean> {
  const form = otlpForm(rows, described, maskFor(workspaceOfRun(dir), [dir]));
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
  if (!(await sendAll())) process.exit();
  await Promise.race([ending, sleep(SEND_EVERY_MS)]);
}
rows.readLast();
await sendAll();
process.exit();
