// How a job ends that no worker has begun.
import type { JobListener, JobResult, RunningJob } from "../../flow/backend.ts";
import { TaskFailed } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { now } from "../../system/clock.ts";
import type { Encoded } from "../../values/encoded.ts";

export function refused(message: string, options?: ErrorOptions): JobResult {
  return unloadable(describe(new TaskFailed("submission", message, options)));
}

export function endAtOnce(listener: JobListener, result: JobResult, batch?: { recall(): void }): RunningJob {
  queueMicrotask(() => {
    batch?.recall();
    listener.ended(result);
  });
  return { abort() {}, kill() {} };
}

export function unloadable(value: Encoded): JobResult {
  return { at: now(), thrown: true, value, fatal: true, unloadable: true };
}

export function refuse(listener: JobListener, message: string): RunningJob {
  return endAtOnce(listener, refused(message));
}
