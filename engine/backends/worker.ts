// The entry point of a worker of the `threads` or `processes` backend.
import { workerData, type MessagePort } from "node:worker_threads";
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
  const receive = serveJobs((message, sent) => send?.(message, undefined, undefined, sent));
  process.on("message", receive);
}
