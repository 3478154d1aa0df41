// The entry point of a worker of the `threads` or `processes` backend.
import { parentPort } from "node:worker_threads";
import { serveJobs } from "./serve-jobs.ts";

const port = parentPort;
if (port) {
  port.on(
    "message",
    serveJobs((message, sent) => {
      port.postMessage(message);
      sent?.();
    }),
  );
} else {
  process.on(
    "message",
    serveJobs((message, sent) => process.send?.(message, undefined, undefined, sent)),
  );
}
