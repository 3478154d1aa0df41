import { Worker } from "node:worker_threads";
import { entryPath } from "../../system/installation.ts";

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
  let warned = false;
  const warn = (problem: string): void => {
    if (!warned)
      console.error(
        `Spans could not be sent: ${problem}. The run is not affected, and its journal has them all.`,
      );
    warned = true;
  };
  worker.on("message", warn).on("error", (error: Error) => warn(error.message));
  const exited = new Promise<void>((resolve) => worker.on("exit", () => resolve()));
  worker.unref();
  return () => {
    worker.ref();
    worker.postMessage("ended");
    return exited;
  };
}
