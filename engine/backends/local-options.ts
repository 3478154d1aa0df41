import fs from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { WORK_DIRS_FILE } from "../flow/output-files.ts";
import type { RunInfo } from "../flow/scope.ts";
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

/** Runs that share a scratch disk each get a folder on it. The run notes the disk, so that readers find them. */
export function taskFolders({ dir }: RunInfo, { workDir }: WorkDirOption): string {
  if (workDir === undefined) return path.join(dir, "tasks");
  const line = `${JSON.stringify(path.resolve(workDir))}\n`;
  const note = path.join(dir, WORK_DIRS_FILE);
  if (!fs.readFileSync(note, { encoding: "utf8", flag: "a+" }).includes(line)) fs.appendFileSync(note, line);
  return path.resolve(workDir, path.basename(dir));
}
