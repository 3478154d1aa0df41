import type { Cell } from "./document/document.ts";
import type { CellView } from "./protocol.ts";
import type { LastExecution } from "./execution-queue.ts";

/**
 * A cell is edited when its text is not what was run. It is stale when a cell whose variables it read has
 * since been edited, removed or run again, or is stale itself.
 */
export function outdatedCells(
  cells: Cell[],
  ran: Map<string, LastExecution>,
): Map<string, CellView["outdated"]> {
  const byCount = new Map<number, LastExecution>();
  const outdated = new Map<string, CellView["outdated"]>();
  const ids = new Map<LastExecution, string>();
  for (const { id, kind, source } of cells) {
    const execution = ran.get(id);
    if (!execution || kind !== "code") continue;
    ids.set(execution, id);
    if (execution.source.trim() === source.trim()) byCount.set(execution.count, execution);
    else outdated.set(id, "edited");
  }
  // Until nothing changes, since a module cell that was linked anew may use a later execution.
  for (let size = -1; size !== byCount.size;) {
    size = byCount.size;
    for (const execution of byCount.values()) {
      if (execution.uses.every((count) => byCount.has(count))) continue;
      byCount.delete(execution.count);
      outdated.set(ids.get(execution) ?? "", "stale");
    }
  }
  return outdated;
}
