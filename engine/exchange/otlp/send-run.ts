import { Worker } from "node:worker_threads";
import { entryPath } from "../../system/installation.ts";

/** From the sender's thread. The first of each kind is printed. */
export interface Report {
  kind: "unsent" | "partial";
  text: string;
}

const OPENINGS = { unsent: "Spans could not be sent:", partial: "The collector at" };

/**
 * Sends a run to the collector that the environment names, if it names one. Gives the function to await once the
 * journal is closed, which never rejects.
 */
export function sendRun(dir: string): () => Promise<void> {
  const variables = ["", "TRACES_", "LOGS_"].map(
    (signal) => process.env[`OTEL_EXPORTER_OTLP_${signal}ENDPOINT`],
  );
  if (!variables.some(Boolean)) return async () => {};
  const worker = new Worker(entryPath("otlp-sender"), { workerData: dir, execArgv: [] });
  const warned = new Set<Report["kind"]>();
  const warn = ({ kind, text }: Report): void => {
    if (!warned.has(kind))
      console.error(`${OPENINGS[kind]} ${text}. The run is not affected, and its journal has them all.`);
    warned.add(kind);
  };
  worker.on("message", warn).on("error", ({ message }: Error) => warn({ kind: "unsent", text: message }));
  const exited = new Promise<void>((resolve) => worker.on("exit", () => resolve()));
  worker.unref();
  return () => {
    worker.ref();
    worker.postMessage("ended");
    return exited;
  };
}
