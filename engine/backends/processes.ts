import type { Backend } from "../flow/backend.ts";
import { poolSize, taskFolders, type PoolOptions } from "./local-options.ts";
import { BatchingExecutor } from "./pool/batching-executor.ts";
import { Pool } from "./pool/pool.ts";
import { spawnProcess } from "./pool/process-channel.ts";
import { withResultsFile } from "./pool/results-file.ts";

/** Runs tasks in processes of their own, so that a crash or a leak costs one attempt and no more. */
export function processes(options: PoolOptions = {}): Backend {
  const slots = poolSize("processes", options);
  const spawn = withResultsFile((events, file) => spawnProcess(events, "worker", file));
  return {
    kind: "processes",
    slots,
    open: (run) => new BatchingExecutor(new Pool(slots, spawn, run, taskFolders(run, options))),
  };
}
