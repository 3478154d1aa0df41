import { createHash } from "node:crypto";
import type { AttemptRow, WorkRow } from "../../store/projection/rows.ts";
import type { TaskEntry, WorkDetail, WorkEntry } from "./answers.ts";

/** Stacks are left for the detail, since a page of failures would be mostly stacks. */
export function workEntry(row: WorkRow): WorkEntry {
  const { uid, kind, name, state, node, reused, submitted, finished, jobs, cache } = row;
  const history = row.history.map((attempt) =>
    attempt.error || attempt.program ? listed(attempt) : attempt,
  );
  return { uid, kind, name, state, node, reused, submitted, finished, history, jobs, cache };
}

function listed({ error, program: _program, ...attempt }: AttemptRow): AttemptRow {
  return {
    ...attempt,
    error: error && {
      ...error,
      message: error.message.slice(0, 300),
      stack: null,
      cause: null,
      ...(error.raised && { raised: { title: error.raised.title, stderr: "" } }),
    },
  };
}

/** `error` is the last that it met. */
export function taskEntry(row: WorkRow): TaskEntry {
  const { backend, cycle, superseded, history } = row;
  const failed = history.findLast((attempt) => attempt.error);
  const error = row.error ?? failed?.error;
  // The error of work that could not start, as when its dependency has failed, is no attempt's.
  const ofAttempt = row.error ? history.length > 1 && failed?.finished === row.finished : true;
  const when = failed && ofAttempt ? `attempt ${failed.attempt}: ` : "";
  // A spread would take longer than reading the row does.
  return Object.assign(workEntry(row), {
    backend,
    cycle,
    superseded,
    error: error ? `${when}${error.raised?.title ?? `${error.name}: ${error.message}`}`.slice(0, 300) : null,
  });
}

export function workDetail(row: WorkRow): WorkDetail {
  const {
    history,
    backend,
    cycle,
    step,
    superseded,
    owner,
    service,
    dependencies,
    causes,
    error,
    agentState,
  } = row;
  const stateVersion =
    agentState === undefined ? null : createHash("sha256").update(JSON.stringify(agentState)).digest("hex");
  return {
    ...workEntry(row),
    history,
    backend,
    cycle,
    step,
    superseded,
    owner,
    service,
    dependencies,
    causes,
    error,
    stateVersion,
  };
}
