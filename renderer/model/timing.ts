import type { WorkEntry } from "../../engine/host/protocol.ts";

export interface Timing {
  /** For dependencies, for a slot, and between attempts. */
  waited: number;
  /** Null until it has started. */
  ran: number | null;
}

export function timing(work: Pick<WorkEntry, "submitted" | "finished" | "history">, now: number): Timing {
  // The window's clock may be behind that of the machine that runs the work.
  const end = work.finished ?? Math.max(now, work.history.at(-1)?.started ?? work.submitted);
  const ran = work.history.reduce((sum, { started, finished }) => sum + ((finished ?? end) - started), 0);
  return { waited: Math.max(0, end - work.submitted - ran), ran: work.history.length > 0 ? ran : null };
}
