import { Worker } from "node:worker_threads";
import type { Backend } from "../flow/backend.ts";
import { entryPath } from "../installation.ts";
import { poolSize, taskFolders, type PoolOptions } from "./local-options.ts";
import type { Channel, ChannelEvents, FromWorker } from "./messages.ts";
import { Pool } from "./pool.ts";

/** Runs tasks on worker threads of the run's process. */
export function threads(options: PoolOptions = {}): Backend {
  const slots = poolSize("threads", options);
  return {
    kind: "threads",
    slots,
    open: (run) => new Pool(slots, spawnThread, run, taskFolders(run, options)),
  };
}

function spawnThread(events: ChannelEvents): Channel {
  // The flags of whatever started us, such as --eval, are not meant for our entry point.
  const worker = new Worker(entryPath("worker"), { execArgv: [] });
  let failure: string | undefined;
  worker.on("message", (message: FromWorker) => events.message(message));
  worker.on("error", (error: Error) => (failure = `failed: ${error.message}`));
  worker.on("exit", (code) => events.exit(failure ?? `exited with code ${code}.`));
  return {
    name: `thread ${worker.threadId}`,
    send: (message) => worker.postMessage(message),
    hold: (busy) => (busy ? worker.ref() : worker.unref()),
    kill: () => void worker.terminate(),
  };
}
