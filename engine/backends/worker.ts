// The entry point of a worker of the `threads` or `processes` backend.
import { workerData, type MessagePort } from "node:worker_threads";
import type { ToWorker } from "./messages.ts";
import { Outbox } from "./outbox.ts";
import { serveJobs } from "./serve-jobs.ts";
import type { Send } from "./shift.ts";

function serve(source: NodeJS.EventEmitter, outboxFile: number | undefined, send: Send): void {
  const outbox = new Outbox(outboxFile);
  const receive = serveJobs((message, sent) => (outbox.put(message) ? sent?.() : send(message, sent)));
  source.on("message", (message: ToWorker) => {
    outbox.heard(message);
    receive(message);
  });
}

if (workerData) {
  const { port, outbox } = workerData as { port: MessagePort; outbox: number | undefined };
  serve(port, outbox, (message, sent) => {
    port.postMessage(message);
    sent?.();
  });
} else {
  const send = process.send?.bind(process);
  // Libraries that find it report to their parent, which would take that for a task's result.
  process.send = undefined;
  // Taken away, since a task's module may read the arguments as its own.
  const [outbox] = process.argv.splice(2).map(Number);
  serve(process, outbox, (message, sent) => send?.(message, undefined, undefined, sent));
}
