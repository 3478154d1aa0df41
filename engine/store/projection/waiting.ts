import type { RunRow } from "./rows.ts";

export type WaitingFor = "answer" | "limit" | "step";

/** What a run needs from its user. A question outlasts its process, also one that was killed. */
export function waitingFor({ pause }: Pick<RunRow, "pause">): WaitingFor | null {
  if (!pause) return null;
  if (pause.reason === "question") return "answer";
  return pause.reason === "limit" ? "limit" : "step";
}
