import type { WorkRow } from "../../store/projection/rows.ts";
import type { Bar } from "./track.ts";

/**
 * Three bars for each attempt: the retry delay before it, its wait, and the attempt itself. A bar keeps its
 * position as the work goes on. `ready` is when its dependencies had ended.
 */
export function workBars(row: WorkRow, ready: number): Bar[] {
  const bars: Bar[] = [];
  const task = row.kind === "task";
  let free = ready;
  let delay = 0;
  const waitUntil = (end: number): void => {
    const queued = Math.min(free + delay, end);
    bars.push(
      { start: free, end: queued, look: "delay", lane: null, weight: 0 },
      { start: queued, end, look: "waiting", lane: null, weight: task ? 1 : 0 },
    );
  };
  for (const { started, finished, state, slot, slots = 1, delayMs = 0 } of row.history) {
    waitUntil(started);
    const look = row.kind === "service" && state !== "failed" ? "resident" : state;
    const ofAgent = row.kind === "service" || row.kind === "action";
    bars.push({ start: started, end: finished ?? Infinity, look, lane: ofAgent ? 0 : slot, weight: slots });
    free = finished ?? Infinity;
    delay = delayMs;
  }
  if (free < (row.finished ?? Infinity)) waitUntil(row.finished ?? Infinity);
  return bars;
}
