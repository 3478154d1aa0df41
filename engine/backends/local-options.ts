import { availableParallelism } from "node:os";
import path from "node:path";
import type { RunInfo } from "../flow/scope.ts";
import { checkOptions, COUNT, TEXT } from "../flow/task-options.ts";

export interface WorkDirOption {
  /** Where tasks' folders go, such as a scratch disk. Default: the run's folder. */
  workDir?: string;
}

export interface PoolOptions extends WorkDirOption {
  /** The number of slots. Default: the machine's cores. */
  workers?: number;
}

export function poolSize(kind: string, options: PoolOptions): number {
  checkOptions(`${kind}()`, options, { workers: COUNT, workDir: TEXT });
  return options.workers ?? availableParallelism();
}

/** Runs that share a scratch disk each get a folder on it. */
export function taskFolders({ dir }: RunInfo, { workDir }: WorkDirOption): string {
  return workDir === undefined ? path.join(dir, "tasks") : path.resolve(workDir, path.basename(dir));
}
