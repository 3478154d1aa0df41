import type { Backend } from "../flow/backend.ts";
import { openPools, poolSize, type PoolOptions } from "./local-options.ts";
import { BatchingExecutor } from "./pool/batching-executor.ts";
import { spawnProcess } from "./pool/process-channel.ts";
import { withResultsFile } from "./pool/results-file.ts";

/** Runs tasks in processes of their own, so that a crash or a leak costs one attempt and no more. */
export function processes(options: PoolOptions = {}): Backend {
  const slots = poolSize("processes", options);
  const spawn = withResultsFile((events, file) => spawnProcess(events, "worker", file));
  return {
    kind: "processes",
    slots,
    open: (run) => new BatchingExecutor(openPools(slots, { node: spawn }, run, options)),
  };
}
