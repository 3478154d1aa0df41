// Reading a large trace takes seconds, for which the window's host must not stand still.
import { parentPort } from "node:worker_threads";
import { createBirpc } from "birpc";
import { KEEP_ERROR_NAMES } from "../../system/error-names.ts";
import { importBytes } from "./import-any.ts";
import type { ImportCalls } from "./import-thread.ts";
import { startReceiver, type Receiver } from "./receiver.ts";

let receiver: Receiver | undefined;

createBirpc<object, ImportCalls>(
  {
    importFile: importBytes,
    async listen(workspace, port) {
      receiver = await startReceiver(workspace, port, console.error);
      return receiver.url;
    },
    close: async () => receiver?.close(),
  },
  {
    post: (message) => parentPort?.postMessage(message),
    on: (listener) => parentPort?.on("message", listener),
    ...KEEP_ERROR_NAMES,
  },
);
