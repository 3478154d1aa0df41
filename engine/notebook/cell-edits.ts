// What the windows' edits do to a notebook's cells. An edit may have been made on a view that was already out of date.
import { InputError } from "../system/input-error.ts";
import { newCell, type Cell, type Notebook } from "./document/document.ts";
import { mergeTyping } from "./merge/merge-text.ts";
import type { CellEdit } from "./protocol.ts";

/** An edit carries the text before and after, and must fit in a request. */
const MAX_CELL_CHARACTERS = 500_000;
export const CELL_LIMIT = {
  characters: MAX_CELL_CHARACTERS,
  refusal: `A cell holds at most ${MAX_CELL_CHARACTERS.toLocaleString("en")} characters. Put the data in a file, and read that.`,
};
const MAX_CLIPS = 20;

/** The cells that were last copied in any notebook, by the name that their window gave each. */
export type Clipboard = Map<string, Cell>;

export class CellEdits {
  /** For undo, which brings back outputs and metadata too. `above` is the cell that it was under. */
  private readonly removed = new Map<string, { cell: Cell; above: string | undefined }>();
  /** For each cell, the one that holds the text which it lost in its last clash. */
  private readonly rivals = new WeakMap<Cell, Cell>();

  constructor(
    private readonly notebook: () => Notebook,
    private readonly clipboard: Clipboard,
    private readonly tell: (notice: string) => void,
  ) {}

  find(id: string): Cell | undefined {
    return this.cells.find((cell) => cell.id === id);
  }

  /** Throws if the edit would be refused. */
  check(edit: CellEdit): void {
    if (!/^[\w-]{1,64}$/.test(edit.id)) throw new InputError(`"${edit.id}" cannot be a cell's id.`);
    if (edit.t !== "place" && edit.t !== "write") return;
    // A longer one that came with the file can still be moved and shortened.
    if (edit.source.length > Math.max(MAX_CELL_CHARACTERS, this.known(edit.id)?.source.length ?? 0))
      throw new InputError(CELL_LIMIT.refusal);
  }

  apply(edit: CellEdit): void {
    const cell = this.known(edit.id);
    if (edit.t === "write") return this.write(cell ?? newCell("code", edit.base, edit.id), edit);
    if (edit.t === "place") {
      const copied = this.clipboard.get(edit.clip ?? "");
      return this.place(cell ?? { ...(copied ?? newCell(edit.kind, edit.source)), id: edit.id }, edit.at);
    }
    if (!cell) return;
    switch (edit.t) {
      case "retype":
        // Its outputs are only out of sight, since one stray key can do this.
        cell.kind = edit.kind;
        return;
      case "attach": {
        const named = Object.entries(this.known(edit.from)?.attachments ?? {});
        if (named.length > 0) cell.attachments = { ...Object.fromEntries(named), ...cell.attachments };
        return;
      }
      case "copy":
        this.clipboard.set(edit.clip, { ...cell });
        for (const clip of [...this.clipboard.keys()].slice(0, -MAX_CLIPS)) this.clipboard.delete(clip);
        return;
      case "remove":
        if (edit.base === undefined || edit.base === cell.source)
          this.replace(this.cells.filter((other) => other !== cell));
        else this.tell("A cell was not removed, since it had just been edited elsewhere.");
    }
  }

  /** Makes these the notebook's cells, and remembers those that go. */
  replace(cells: Cell[]): void {
    const staying = new Set(cells);
    for (const [position, cell] of this.cells.entries())
      if (!staying.has(cell)) this.removed.set(cell.id, { cell, above: this.cells[position - 1]?.id });
    this.notebook().cells = cells;
  }

  private get cells(): Cell[] {
    return this.notebook().cells;
  }

  private known(id: string): Cell | undefined {
    return this.find(id) ?? this.removed.get(id)?.cell;
  }

  private write(cell: Cell, { source, base }: { source: string; base: string }): void {
    if (!this.cells.includes(cell)) this.place(cell, this.formerPosition(cell.id));
    const rival = this.rivals.get(cell);
    // The window that lost the clash has not heard of it yet, and goes on from its own text.
    const target =
      cell.source !== base && rival?.source === base && this.cells.includes(rival) ? rival : cell;
    const merged = target.source === base ? source : mergeTyping(base, source, target.source);
    if (merged === null) {
      const copy = newCell(cell.kind, cell.source);
      this.rivals.set(cell, copy);
      this.place(copy, this.cells.indexOf(cell) + 1);
      this.tell("A cell was changed in two places at once. Both versions are kept, one under the other.");
    }
    target.source = merged ?? source;
  }

  private formerPosition(id: string): number {
    const seen = new Set<string>();
    let entry = this.removed.get(id);
    while (entry?.above !== undefined && !seen.has(entry.above)) {
      const above = this.find(entry.above);
      if (above) return this.cells.indexOf(above) + 1;
      seen.add(entry.above);
      entry = this.removed.get(entry.above);
    }
    return entry ? 0 : this.cells.length;
  }

  private place(cell: Cell, at: number): void {
    this.notebook().cells = this.cells.filter((other) => other !== cell).toSpliced(at, 0, cell);
  }
}
