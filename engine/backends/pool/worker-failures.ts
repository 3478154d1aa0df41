// The results of jobs whose worker, and not whose code, has failed.
import type { Job, JobResult } from "../../flow/backend.ts";
import { messageOf, TaskFailed } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { now } from "../../system/clock.ts";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { blameFullDisk } from "../os/full-disk.ts";
import { refused, unloadable } from "../queue/unstarted.ts";

/** How a worker came to its end. */
export interface WorkerEnd {
  /** Why the engine would not work with it. */
  refusal?: string;
  /** An error that nothing in it caught. */
  crash?: Encoded;
  /** The result with which it asked to be ended. */
  last?: JobResult;
  /** Completes "The worker …", once it has exited. */
  exit?: string;
}

export function loadFailure({ name, code }: Job, error: Encoded): JobResult {
  // A Python worker explains it itself, in the same words for every task.
  if (code?.runtime === "python") return unloadable(error);
  const cause = decode(error);
  return refused(`A worker could not load the module of "${name}": ${messageOf(cause)}`, { cause });
}

export function workerLost(
  { name, uid }: Job,
  worker: string,
  { refusal, crash, exit }: WorkerEnd,
  folders: { runDir: string; workDir: string },
): JobResult {
  if (refusal !== undefined) return refused(refusal);
  const cause = crash === undefined ? undefined : decode(crash, { dir: folders.runDir });
  const how = crash === undefined ? exit : `was ended by an error that nothing caught: ${messageOf(cause)}`;
  const message = `The worker that ran ${name} (${uid}), ${worker}, ${how}`;
  const error = new TaskFailed("lost_worker", message, cause === undefined ? {} : { cause });
  const value = describe(blameFullDisk(error, [folders.workDir, folders.runDir]));
  return { at: now(), thrown: true, value, lost: true };
}
