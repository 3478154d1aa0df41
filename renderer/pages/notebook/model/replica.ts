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

/** Each cell's id in a notebook that was opened anew: by its id, by a text that it has had, or by the cell that it is under. */
export function renamedCells(
  before: Cells,
  after: Cells,
  recent: Map<string, string[]>,
): Map<string, string> {
  const ids = new Map(before.order.filter((id) => after.cells.has(id)).map((id) => [id, id]));
  const spare = new Set(after.order.filter((id) => !ids.has(id)));
  const pair = (old: string, id: string | undefined): void => {
    if (id !== undefined && !ids.has(old) && spare.delete(id)) ids.set(old, id);
  };
  const textOf = ({ cells }: Cells, id: string): string | undefined => cells.get(id)?.source.trim();
  for (const old of before.order)
    pair(
      old,
      [...spare].find((id) => textOf(after, id) === textOf(before, old)),
    );
  for (const [old, texts] of recent) {
    const had = new Set(texts.map((text) => text.trim()).filter(Boolean));
    pair(
      old,
      [...spare].find((id) => had.has(textOf(after, id) ?? "")),
    );
  }
  for (const [position, old] of before.order.entries()) {
    const above = ids.get(before.order[position - 1] ?? "");
    if (position === 0 || above !== undefined) pair(old, after.order[after.order.indexOf(above ?? "") + 1]);
  }
  return ids;
}

/** The edits that bring a notebook which was opened anew up to what was typed. `recent` has each cell's last texts. */
export function editsToRedo(
  shown: Cells,
  opened: Cells,
  ids: Map<string, string>,
  recent: Map<string, string[]>,
): NotebookAction[] {
  return shown.order.flatMap((id, at): NotebookAction[] => {
    const [{ kind, source }, texts] = [shown.cells.get(id) as CellView, recent.get(id)];
    const filed = opened.cells.get(ids.get(id) ?? "");
    if (!texts || filed?.source.trim() === source.trim()) return [];
    if (!filed) return [{ t: "place", id, at, kind, source }];
    const isOurs = texts.some((text) => text.trim() === filed.source.trim());
    return [{ t: "write", id: filed.id, source, base: isOurs ? filed.source : (texts[0] ?? "") }];
  });
}
