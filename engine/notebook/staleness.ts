import type { Cell } from "./document/document.ts";
import type { CellView } from "./protocol.ts";
import type { LastExecution } from "./execution-queue.ts";

/**
 * A cell is edited when its text is not what was run. It is stale when a cell whose variables it read has
 * since been edited, removed or run again, or is stale itself. One whose key found an old run is marked so, with
 * all that read from it: running them again would not help.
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
    if (execution.source.trim() !== source.trim()) outdated.set(id, "edited");
    else if (execution.outdated === "stale") outdated.set(id, "stale");
    else byCount.set(execution.count, execution);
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
  const old = new Set<number>();
  for (const execution of [...byCount.values()].sort((a, b) => a.count - b.count)) {
    if (execution.outdated !== "old run" && !execution.uses.some((count) => old.has(count))) continue;
    old.add(execution.count);
    outdated.set(ids.get(execution) ?? "", "old run");
  }
  return outdated;
}
