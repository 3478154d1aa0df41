import type { RunEntry } from "../../../engine/host/protocol.ts";

/** A run that turns up in the list having ended longer ago than this was imported or copied. */
const MAX_AGE_MS = 5 * 60_000;
const PAUSES: Record<string, string> = {
  question: "waits for an answer",
  limit: "is paused at a limit",
  failure: "is paused at a failed step",
};
const ENDINGS: Record<string, string> = {
  done: "is done",
  failed: "has failed",
  cancelled: "was cancelled",
  interrupted: "was interrupted",
};

type Listed = Pick<RunEntry, "id" | "name" | "campaign" | "status" | "finished" | "pause">;

export interface Headline {
  run: string;
  /** The same in every window, so that two of them show it once. */
  tag: string;
  title: string;
  body: string;
}

/** Finds what has happened to runs from one list to the next. What the first list shows is no news. */
export class News {
  private readonly told = new Set<string>();
  /** Those of the first list that have not been read yet. */
  private old: Set<string> | undefined;

  in(runs: Listed[], now: number): Headline[] {
    this.old ??= new Set(runs.map(({ id }) => id));
    return runs.flatMap((run) => {
      if (run.status === "reading") return [];
      const old = this.old?.delete(run.id) === true || now - (run.finished ?? now) > MAX_AGE_MS;
      const headline = headlineOf(run);
      if (!headline || this.told.has(headline.tag)) return [];
      this.told.add(headline.tag);
      return old ? [] : headline;
    });
  }
}

function headlineOf({ id, name, campaign, status, finished, pause }: Listed): Headline | undefined {
  const paused = status === "paused" ? pause : null;
  const what = paused ? PAUSES[paused.reason] : ENDINGS[status];
  if (what === undefined) return undefined;
  const detail = paused?.reason === "limit" ? paused.detail : null;
  return {
    run: id,
    tag: `${id} ${what} ${detail ?? paused?.since ?? finished}`,
    title: `${name || campaign} ${what}`,
    body: detail === null ? `Run ${id}` : `Run ${id}. ${detail}`,
  };
}
