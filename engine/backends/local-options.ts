import { availableParallelism } from "node:os";
import path from "node:path";
import type { RunInfo } from "../flow/scope.ts";
import { takeScratchFolder } from "../flow/scratch-folders.ts";
import { checkOptions, COUNT, TEXT } from "../flow/task-options.ts";
import { Pools, type Spawners } from "./pool/pools.ts";
import { withPython, type PythonOption } from "./python/interpreter.ts";

export interface WorkDirOption {
  /** Where tasks' folders go, such as a scratch disk. Default: the run's folder. */
  workDir?: string;
}

export interface PoolOptions extends WorkDirOption, PythonOption {
  /** The number of slots. Default: the machine's cores. */
  workers?: number;
}

export function poolSize(kind: string, options: PoolOptions): number {
  checkOptions(`${kind}()`, options, { workers: COUNT, workDir: TEXT, python: TEXT });
  return options.workers ?? availableParallelism();
}

export function openPools(size: number, spawners: Spawners, run: RunInfo, options: PoolOptions): Pools {
  return new Pools(size, spawners, withPython(run, options), taskFolders(run, options));
}

/** The folder that holds the attempts' folders. */
export function taskFolders({ dir }: RunInfo, { workDir }: WorkDirOption): string {
  return workDir === undefined ? path.join(dir, "tasks") : takeScratchFolder(dir, path.resolve(workDir));
}
