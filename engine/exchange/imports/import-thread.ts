import { Worker } from "node:worker_threads";
import { createBirpc, type BirpcReturn } from "birpc";
import { KEEP_ERROR_NAMES } from "../../system/error-names.ts";
import { entryPath } from "../../system/installation.ts";
import type { Imported } from "./import-file.ts";
import type { Receiver } from "./receiver.ts";

export interface ImportCalls {
  importFile(workspace: string, name: string, bytes: Uint8Array): Promise<Imported>;
  /** Gives the receiver's address. */
  listen(workspace: string, port: number): Promise<string>;
  close(): Promise<void>;
}

function startThread(): { worker: Worker; calls: BirpcReturn<ImportCalls> } {
  const worker = new Worker(entryPath("import-thread"), { execArgv: [] });
  const calls = createBirpc<ImportCalls>(
    {},
    {
      post: (message) => worker.postMessage(message),
      on: (listener) => worker.on("message", listener),
      timeout: -1,
      ...KEEP_ERROR_NAMES,
    },
  );
  worker.on("error", (error: Error) => calls.$close(error));
  return { worker, calls };
}

export async function importInThread(workspace: string, name: string, bytes: Uint8Array): Promise<Imported> {
  const { worker, calls } = startThread();
  try {
    return await calls.importFile(workspace, name, bytes);
  } finally {
    await worker.terminate();
  }
}

/** It only writes journals, so it needs no host, and serves the desktop window as it does the browser. */
export async function receiveInThread(workspace: string, port: number): Promise<Receiver> {
  const { worker, calls } = startThread();
  worker.on("error", (error: Error) => console.error(`The OTLP receiver has stopped: ${error.message}`));
  const close = async (): Promise<void> => {
    if (!calls.$closed) await calls.close();
    await worker.terminate();
  };
  try {
    return { url: await calls.listen(workspace, port), close };
  } catch (error) {
    await close();
    throw error;
  }
}
