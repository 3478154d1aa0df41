import type { CellView, NotebookAction, NotebookChanges } from "../../../../engine/host/protocol.ts";

export interface Cells {
  order: string[];
  cells: ReadonlyMap<string, CellView>;
}

/** What has not changed keeps its identity, so that it is not drawn again. */
export function withChanges(known: Cells, changes: Pick<NotebookChanges, "cells" | "order">): Cells {
  const cells = new Map(known.cells);
  for (const cell of changes.cells) {
    const earlier = cells.get(cell.id)?.outputs ?? [];
    const outputs = cell.outputs.flatMap((output, position) => output ?? earlier[position] ?? []);
    const same = outputs.length === earlier.length && cell.outputs.every((output) => output === null);
    cells.set(cell.id, { ...cell, outputs: same ? earlier : outputs });
  }
  const order = changes.order ?? known.order;
  const kept = new Set(order);
  for (const id of cells.keys()) if (!kept.has(id)) cells.delete(id);
  return { order, cells };
}

/** The notebook as it will be once the host has these actions. One that it has already changes nothing. */
export function withActions(known: Cells, actions: NotebookAction[]): Cells {
  const cells = new Map(known.cells);
  let { order } = known;
  for (const action of actions) {
    if (!("id" in action)) continue;
    const { id } = action;
    const cell = cells.get(id);
    if (action.t === "place" || action.t === "remove") order = order.filter((other) => other !== id);
    if (action.t === "place") {
      order = order.toSpliced(action.at, 0, id);
      const blank = { count: null, outdated: null, started: null, finished: null, outputs: [] };
      cells.set(id, cell ?? { id, kind: action.kind, source: action.source, state: "idle", ...blank });
    } else if (cell && action.t === "write") cells.set(id, { ...cell, source: action.source });
    else if (cell && action.t === "retype") cells.set(id, { ...cell, kind: action.kind });
  }
  return { order, cells };
}
