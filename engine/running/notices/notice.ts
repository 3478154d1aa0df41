import type { RunRow } from "../../store/projection/rows.ts";
import { waitingFor, type WaitingFor } from "../../store/projection/waiting.ts";
import { readable } from "../../store/projection/work-values.ts";
import type { ValueReader } from "../../store/journal/value-reader.ts";
import { summarizeError } from "../../values/error-summary.ts";
import { digest } from "../../values/hash.ts";
import { preview } from "../../values/inspect.ts";
import { OVERRUN } from "../budget/limit-text.ts";

const MAX_DETAIL = 500;

/** What a hook is given. */
export interface Notice {
  event: "question" | "limit" | "failed" | "done" | "cancelled" | "interrupted";
  run: string;
  campaign: string;
  status: RunRow["status"];
  waitingFor: WaitingFor | null;
  title: string;
  message: string;
  /** The title and the message, as Slack takes them. */
  text: string;
}

type Occasion = [event: Notice["event"], what: string, detail: string, identity: unknown];

/** For a run that has just paused, ended or overrun a limit, with a key that a repeat of it would share. Nothing for stepping. */
export function noticeOf(
  run: RunRow,
  values: ValueReader,
  hide: (text: string) => string,
): { notice: Notice; key: string } | undefined {
  const occasion = run.status === "paused" ? ofPause(run, values) : ofStatus(run);
  if (!occasion) return undefined;
  const [event, what, detail, identity] = occasion;
  const { id, campaign, status } = run;
  const title = `Run ${id} of ${campaign} ${what}`;
  const whole = hide(detail);
  const message =
    whole.length > MAX_DETAIL ? `${whole.slice(0, MAX_DETAIL).replace(/\p{Surrogate}$/u, "")}…` : whole;
  // Else a question could ring a whole channel with <!channel>.
  const text = `${title}. ${message}`
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
  return {
    notice: { event, run: id, campaign, status, waitingFor: waitingFor(run), title, message, text },
    key: digest(JSON.stringify([event, identity])),
  };
}

function ofPause({ pause }: RunRow, values: ValueReader): Occasion | undefined {
  if (!pause) return undefined;
  const { reason, cycle, step, value = null, detail, since } = pause;
  if (reason === "limit") return ["limit", "is paused at a limit", detail ?? "", detail];
  if (reason === "question") {
    const asked = preview(readable({ values }, value), MAX_DETAIL * 4).slice(1, -1);
    return ["question", "waits for an answer", `It asks: ${asked}`, [cycle, step, value]];
  }
  if (reason !== "failure") return undefined;
  const { name, message } = summarizeError(readable({ values }, value));
  return ["failed", "is paused at a failed step", `${name}: ${message}`, since];
}

function ofStatus({ id, status, error, finished, result, settings, limits }: RunRow): Occasion | undefined {
  if (status === "running") return ["limit", "is past a limit", OVERRUN, limits];
  if (status === "done") return [status, "is done", `See it with: flowscope show ${id}`, [result, settings]];
  if (status === "failed") return [status, "has failed", `${error?.name}: ${error?.message}`, finished];
  if (status !== "cancelled" && status !== "interrupted") return undefined;
  return [status, `was ${status}`, `Go on with: flowscope resume ${id}`, finished];
}
