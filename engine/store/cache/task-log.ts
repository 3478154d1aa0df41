// The cache's list of the calls that it has, by the task's name. No lookup reads it: it says what a miss came near to.
import { jsonLines } from "../../system/json-lines.ts";
import { digest } from "../../values/hash.ts";
import type { Files } from "../journal/files.ts";
import type { Stored } from "../journal/value-reader.ts";

/** From the workspace. */
export const CACHE_FOLDER = ".flowscope/cache";

export interface LoggedCall {
  at: number;
  uid: string;
  key: string;
  definition: string;
  version: string | number | null;
  /** In the values of the run whose list it is. */
  args: Stored;
}

/** It has a file for each run, since hosts that share a file system cannot append to one. */
export function logFolder(task: string): string {
  return `${CACHE_FOLDER}/tasks/${digest(task)}`;
}

export function loggedRuns(workspace: Files, task: string): string[] {
  return workspace.list(logFolder(task));
}

export function loggedCalls(workspace: Files, task: string, run: string): LoggedCall[] {
  const text = workspace.read(`${logFolder(task)}/${run}`)?.toString() ?? "";
  return jsonLines(text).filter(Boolean) as LoggedCall[];
}
