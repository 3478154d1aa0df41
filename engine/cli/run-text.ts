import { jobsLeftNotice } from "../backends/slurm/jobs/left-jobs.ts";
import { isLive, type RunData, type RunRow } from "../store/projection/rows.ts";
import type { Stored } from "../store/journal/value-reader.ts";
import { readable } from "../store/projection/work-values.ts";
import type { ErrorSummary } from "../values/error-summary.ts";
import { preview, toJson, type Json } from "../values/inspect.ts";
import { replyIn } from "../views/conversation/messages.ts";
import { duration } from "./terminal.ts";
import { flagName } from "../loading/limits.ts";
import { metersText } from "../running/budget/limit-text.ts";
import type { LimitStop } from "../store/journal/budget-records.ts";

type Source = Pick<RunData, "run" | "values">;

export function jsonOf(source: Pick<RunData, "values">, stored: Stored): Json {
  return toJson(readable(source, stored));
}

export function outcomeJson(source: Source): Record<string, unknown> {
  const { id, status, result, error, pause, changes } = source.run;
  const questions = pause?.reason === "question" ? { questions: jsonOf(source, pause.value ?? []) } : {};
  const named = changes.length > 0 ? { changes } : {};
  return {
    id,
    status,
    result: status === "done" ? jsonOf(source, result) : null,
    error,
    ...questions,
    ...named,
  };
}

export function progressText({ id, status, cycle, tasks, pause, meters }: RunRow): string {
  if (pause?.reason === "limit") return `${id} paused. ${pause.detail}`;
  // The command that follows it only waits, so it has to say what it waits for.
  if (status === "paused" && pause?.reason !== "question")
    return `${id} paused: go on in the window, or with flowscope resume ${id}`;
  const counts = Object.entries(tasks).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const parts = [
    cycle === null ? "" : `cycle ${cycle}`,
    counts.length > 0 ? `tasks: ${counts.join(", ")}` : "",
    meters?.holding ? "new work is held at a limit" : "",
  ];
  return [`${id} ${status}`, ...parts].filter(Boolean).join(", ");
}

export function errorText({ name, message, source, cause, raised }: ErrorSummary): string {
  const own = `${source ? `${source.file}:${source.line}: ` : ""}${raised ? `${raised.title}\n` : ""}${name}: ${message}`;
  return cause ? `${own}\n  caused by ${errorText(cause)}` : own;
}

/** `summary` says how the run stands, and what to do next. */
export function outcomeText(source: Source & { dir: string }): {
  summary: string;
  result: string | undefined;
} {
  const { run } = source;
  const { id, status, error, pause } = run;
  const took = run.finished === null || isLive(status) ? "" : ` ${extentOf(run, run.finished)}`;
  const lines = [`Run ${id} ${status === "failed" ? "" : "is "}${status}${took}.`];
  if (error) lines.push(errorText(error));
  if (pause?.reason === "question") {
    lines.push(`It asks: ${preview(readable(source, pause.value ?? []), 2000).slice(1, -1)}`);
    if (pause.detail) lines.push(pause.detail);
    lines.push(`Answer with: flowscope resume ${id} --answer JSON`);
  } else if (pause?.limit) {
    lines.push(`${pause.detail} ${limitAdvice(source, pause.limit)}`);
  } else if (status === "paused") {
    lines.push(`Go on in the window, or with: flowscope resume ${id}`);
  } else if (
    /failed|cancelled|interrupted/.test(status) &&
    run.file !== null &&
    error?.name !== "ReplayStopped"
  ) {
    const when = status === "failed" ? "Once the cause is fixed, go" : "Go";
    lines.push(`Its finished work is kept. ${when} on with: flowscope resume ${id}`);
  }
  const used = run.meters && metersText(run.limits, run.meters);
  if (used) lines.push(`Used: ${used}`);
  const jobs = run.finished === null ? undefined : jobsLeftNotice(source.dir);
  if (jobs) lines.push(jobs);
  return {
    summary: lines.join("\n"),
    result: status === "done" ? JSON.stringify(jsonOf(source, run.result), null, 2) : undefined,
  };
}

/** For a conversation that has answered its latest turn. */
export function replyText(source: Source): string | null {
  const { status, turns, result } = source.run;
  return status === "done" && turns > 1 ? replyIn(readable(source, result)) : null;
}

/** Most of a conversation's time is the wait for its next turn. */
function extentOf({ status, turns, started }: RunRow, finished: number): string {
  if (turns === 1) return `after ${duration(finished - started)}`;
  return status === "done" ? `after ${turns} turns` : `in turn ${turns}`;
}

function limitAdvice(source: Source, { names, unpriced }: LimitStop): string {
  const resume = `flowscope resume ${source.run.id}`;
  if (unpriced) return `Add its price there, and go on with: ${resume}`;
  const flag = Object.hasOwn(Object(jsonOf(source, source.run.settings)) as object, "limit")
    ? "--flowscope-limit"
    : "--limit";
  return `Raise it in the window, or with: ${resume} ${names.map((name) => `${flag} ${flagName(name)}=N`).join(" ")}`;
}
