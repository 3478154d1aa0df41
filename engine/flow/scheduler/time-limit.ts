import { awakeTimeout } from "../../system/awake-clock.ts";
import { now } from "../../system/clock.ts";
import type { JobResult } from "../backend.ts";
import { timeoutError, type TaskFailed } from "../errors.ts";
import { describe } from "../future.ts";

/** The `timeoutMs` of one attempt, counted from now. */
export class TimeLimit {
  readonly clear: () => void;
  private passed: { error: TaskFailed; at: number; allowedMs: number } | undefined;

  constructor(title: string, timeoutMs: number, onPassed: (error: TaskFailed) => void) {
    this.clear = awakeTimeout((frozenMs) => {
      const error = timeoutError(title, timeoutMs);
      this.passed = { error, at: now(), allowedMs: timeoutMs + frozenMs };
      onPassed(error);
    }, timeoutMs);
  }

  /** The result that counts. When this thread has been busy, the timer fires ahead of a result that came in time. */
  judge(result: JobResult): JobResult {
    const { passed } = this;
    this.clear();
    if (!passed || (result.at < passed.at && (result.took ?? Infinity) <= passed.allowedMs)) return result;
    return { at: result.at, thrown: true, value: describe(passed.error) };
  }
}
