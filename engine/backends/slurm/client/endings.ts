import { messageOf, TaskFailed } from "../../../flow/errors.ts";
import { readRange } from "../../../system/read-range.ts";
import { isAbsence } from "./run-files.ts";

export const MAX_TAIL_BYTES = 2000;

/** What Slurm writes into a job's log, which outlasts its memory of the job. */
const LOGGED: Record<string, RegExp> = {
  TIMEOUT: /CANCELLED AT .+ DUE TO TIME LIMIT/,
  PREEMPTED: /CANCELLED AT .+ DUE TO PREEMPTION/,
  NODE_FAIL: /CANCELLED AT .+ DUE TO NODE FAILURE/,
  OUT_OF_MEMORY: /Detected \d+ oom[-_]kill/,
  // From Slurm 25.05 it names the signal. "DUE TO TASK FAILURE" is a step's own doing.
  CANCELLED: /CANCELLED AT (\S+ \*\*\*|.+ DUE to SIGNAL)/,
};

const BY_SLURM: Record<string, string> = {
  TIMEOUT: "reached its time limit. Raise timeMinutes if it needs longer.",
  DEADLINE: "could not end before its deadline.",
  PREEMPTED: "was preempted, and not requeued.",
  NODE_FAIL: "was ended by the failure of a node.",
  BOOT_FAIL: "was given a node that failed to boot.",
  OUT_OF_MEMORY: "ran out of memory. Raise memoryMb.",
  CANCELLED: "was cancelled from outside the run.",
};

/** Undefined where there is no log. */
export function logTail(file: string): string | undefined {
  try {
    return readRange(file, -MAX_TAIL_BYTES).toString().trim();
  } catch (error) {
    return isAbsence(error) ? undefined : `[${file} cannot be read: ${messageOf(error)}]`;
  }
}

export function stateInLog(log = ""): string | undefined {
  // What came before a requeue is not how the job ended.
  const last = log.split("DUE TO JOB REQUEUE").at(-1) ?? "";
  return Object.keys(LOGGED).find((state) => LOGGED[state]?.test(last));
}

/** Completes "The job …", if it was Slurm that ended it. */
export function slurmsDoing(state: string | undefined): string | undefined {
  return state === undefined ? undefined : BY_SLURM[state];
}

export function withStderr(message: string, stderr: string | undefined): string {
  return stderr ? `${message} The end of its stderr:\n${stderr}` : message;
}

/** Why a job that has ended gave no result. `state` is undefined if Slurm has forgotten it. */
export function jobFailure(
  subject: string,
  state: string | undefined,
  started: boolean,
  log: string | undefined,
): TaskFailed {
  const doing = slurmsDoing(state);
  if (doing)
    return new TaskFailed(
      /TIMEOUT|DEADLINE/.test(state ?? "") ? "walltime" : "lost_worker",
      `${subject} ${doing}`,
    );
  if (started || !(state === "FAILED" || log)) {
    const how = state === undefined ? "has left the queue" : `ended as ${state}`;
    return new TaskFailed(
      "lost_worker",
      withStderr(`${subject} ${how}, and no result of it can be seen.`, log),
    );
  }
  const hint =
    log === undefined
      ? "It left no log: the workspace must be on a file system that the compute nodes share."
      : "Check setup and nodePath, and that the nodes can read this copy of Flowscope.";
  const error = new TaskFailed("submission", withStderr(`${subject} could not start its task. ${hint}`, log));
  return Object.assign(error, { stderr: log });
}
