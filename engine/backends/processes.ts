import type { Backend } from "../flow/backend.ts";
import { poolSize, taskFolders, type PoolOptions } from "./local-options.ts";
import { BatchingExecutor } from "./pool/batching-executor.ts";
import { Pool } from "./pool/pool.ts";
import { spawnProcess } from "./pool/process-channel.ts";

/** Runs tasks in processes of their own, so that a crash or a leak costs one attempt and no more. */
export function processes(options: PoolOptions = {}): Backend {
  const slots = poolSize("processes", options);
  return {
    kind: "processes",
    slots,
    open: (run) => new BatchingExecutor(new Pool(slots, spawnProcess, run, taskFolders(run, options))),
  };
}
