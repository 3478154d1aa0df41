// The entry point of a worker of the `threads` or `processes` backend.
import { workerData, type MessagePort } from "node:worker_threads";
import type { ToWorker } from "../protocol/messages.ts";
import { Outbox } from "../protocol/outbox.ts";
import { serveJobs } from "./serve-jobs.ts";

const port = workerData as MessagePort | null;
if (port) {
  const receive = serveJobs((message, sent) => {
    port.postMessage(message);
    sent?.();
  });
  port.on("message", receive);
} else {
  const send = process.send?.bind(process);
  // Libraries that find it report to their parent, which would take that for a task's result.
  process.send = undefined;
  // Taken away, since a task's module may read the arguments as its own.
  const outbox = new Outbox(process.argv.splice(2).map(Number)[0]);
  const receive = serveJobs((message, sent) =>
    outbox.put(message) ? sent?.() : send?.(message, undefined, undefined, sent),
  );
  process.on("message", (message: ToWorker) => {
    outbox.heard(message);
    receive(message);
  });
}
