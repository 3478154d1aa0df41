// The entry point of a worker of the `threads` or `processes` backend.
import { Socket } from "node:net";
import { workerData, type MessagePort } from "node:worker_threads";
import { versionMismatch, type ToWorker } from "../protocol/messages.ts";
import { PROTOCOL_FD, readMessages, sendMessage } from "../protocol/socket.ts";
import { ResultsWriter } from "./results-writer.ts";
import { serveJobs } from "./serve-jobs.ts";

const port = workerData as MessagePort | null;
if (port) {
  const receive = serveJobs((message, sent) => {
    port.postMessage(message);
    sent?.();
  });
  port.on("message", receive);
} else if (process.send) {
  // Only a run from before the protocol had a number starts its workers with Node's own channel.
  console.error(versionMismatch("The run", undefined, "its worker"));
  process.exit(1);
} else {
  const socket = new Socket({ fd: PROTOCOL_FD });
  const results = new ResultsWriter();
  const serve = serveJobs((message, sent) =>
    results.put(message) ? sent?.() : sendMessage(socket, message, sent),
  );
  const receive = (message: ToWorker): void => {
    results.heard(message);
    serve(message);
  };
  readMessages(socket, receive, (error) => {
    throw error;
  });
}
