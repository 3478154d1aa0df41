import { closeCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { createContext, use } from "react";
import { createStore, useStore } from "zustand";
import type { CellKind, CellView, NotebookAction } from "../../../../engine/host/protocol.ts";
import { NotebookClient, type NotebookState } from "./notebook-client.ts";

/** Where the keyboard is to go. With no `edit` it goes to the cell as a whole, where letters are commands. */
export interface Focus {
  id: string;
  edit?: "keep" | "start" | "end" | { line: number } | { offset: number };
  /** Scroll it to the top, and not just into sight. */
  top?: boolean;
}

interface Change {
  actions: NotebookAction[];
  inverse: NotebookAction[];
  /** The cell that was selected before it. */
  selected: string | null;
  /** By `performance.now()`. */
  time: number;
}

export interface Cursor {
  selected: string | null;
  /** A request, which the cell clears once it has the focus. */
  focus: Focus | null;
  /** The Markdown cells that show their source. */
  unrendered: ReadonlySet<string>;
  /** The changes of the notebook's structure, the latest last. */
  undo: Change[];
  redo: Change[];
  /** The last change removed a cell. */
  justRemoved: boolean;
}

/** The host keeps the whole cell under the name `clip`. `cutFrom` is set until a cell that was cut is pasted. */
let clipboard:
  | (Pick<CellView, "id" | "kind" | "source"> & { clip: string; cutFrom?: CellActions })
  | undefined;

/** What the user can do to a notebook's cells. With no id, it is done to the selected one. */
export class CellActions {
  readonly client: NotebookClient;
  readonly cursor = createStore<Cursor>(() => ({
    selected: null,
    focus: null,
    unrendered: new Set(),
    undo: [],
    redo: [],
    justRemoved: false,
  }));
  readonly editors = new Map<string, { current: EditorView | null }>();
  /** When another window or program last changed each cell's text. */
  private readonly editedElsewhere = new Map<string, number>();

  constructor(file: string) {
    this.client = new NotebookClient(file, {
      cellWithCaret: () => this.caret()?.id,
      editedElsewhere: (id) => this.editedElsewhere.set(id, performance.now()),
      reopened: (ids) => {
        const [caret, { selected }] = [this.caret(), this.cursor.getState()];
        this.cursor.setState({
          selected: ids.get(selected ?? "") ?? selected,
          undo: [],
          redo: [],
          justRemoved: false,
        });
        if (caret) this.focus(ids.get(caret.id) ?? caret.id, { offset: caret.offset });
      },
    });
    // A cell of another kind gets another editor, which must take over the caret.
    this.client.store.subscribe((now, before) => {
      const caret = this.caret();
      const [was, is] = [before, now].map(({ cells }) => cells.get(caret?.id ?? "")?.kind);
      if (caret && was && is && was !== is) this.focus(caret.id, { offset: caret.offset });
    });
  }

  get state(): NotebookState {
    return this.client.store.getState();
  }

  get selected(): CellView | undefined {
    const { order, cells } = this.state;
    const id = this.cursor.getState().selected ?? order[0] ?? "";
    // None, if it was removed elsewhere: a command must not fall on a cell that the user never chose.
    return order.includes(id) ? cells.get(id) : undefined;
  }

  focus(id: string | undefined, edit?: Focus["edit"]): void {
    if (id === undefined) return;
    if (edit && !this.state.status?.foreign) this.setRendered([id], false);
    this.cursor.setState({ selected: id, focus: edit ? { id, edit } : { id } });
  }

  reveal(id: string): void {
    this.cursor.setState({ selected: id, focus: { id, top: true } });
  }

  /** False at either end. Markdown stays rendered when the cursor comes by. */
  step(by: 1 | -1, edit?: Focus["edit"]): boolean {
    const next = this.state.cells.get(this.state.order[this.position() + by] ?? "");
    this.focus(next?.id, next?.kind === "markdown" ? undefined : edit);
    return next !== undefined;
  }

  write(id: string, source: string): void {
    this.client.act({ t: "write", id, source, base: this.state.cells.get(id)?.source ?? "" });
  }

  insert(at: number, kind: CellKind, edit: Focus["edit"]): void {
    const id = newId();
    this.change([{ t: "place", id, at, kind, source: "" }], [{ t: "remove", id }]);
    this.focus(id, edit);
  }

  position(cell = this.selected): number {
    return this.state.order.indexOf(cell?.id ?? "");
  }

  remove(cell = this.selected): void {
    if (!cell) return;
    const [at, caret] = [this.position(cell), this.caret()];
    this.change([{ t: "remove", id: cell.id }], [this.placing(cell, at)]);
    this.cursor.setState({ justRemoved: true });
    if (!caret || caret.id === cell.id) this.focus(this.state.order[at] ?? this.state.order.at(-1));
  }

  move(by: 1 | -1, cell = this.selected): void {
    const at = this.position(cell);
    if (!cell || this.state.order[at + by] === undefined) return;
    this.change([this.placing(cell, at + by)], [this.placing(cell, at)]);
    this.stayIn(cell.id);
  }

  retype(kind: CellKind, cell = this.selected): void {
    if (!cell || cell.kind === kind) return;
    const { id } = cell;
    this.change([{ t: "retype", id, kind }], [{ t: "retype", id, kind: cell.kind }]);
    this.setRendered([id], false);
    this.stayIn(id);
  }

  split(cell = this.selected): void {
    const at = this.editors.get(cell?.id ?? "")?.current?.state.selection.main.head;
    if (!cell || at === undefined) return;
    const { id, kind, source } = cell;
    const [head, tail] = [source.slice(0, at).replace(/\n$/, ""), source.slice(at).replace(/^\n/, "")];
    const second = { id: newId(), kind, source: tail };
    const isTaken = this.change(
      [
        { t: "place", ...second, at: this.position(cell) + 1 },
        { t: "attach", id: second.id, from: id },
        { t: "write", id, source: head, base: source },
      ],
      [
        { t: "write", id, source, base: head },
        { t: "remove", id: second.id },
      ],
    );
    if (isTaken) this.focus(second.id, "start");
  }

  mergeWithNext(cell = this.selected): void {
    const at = this.position(cell) + 1;
    const next = this.state.cells.get(this.state.order[at] ?? "");
    if (!cell || !next) return;
    const { id, source } = cell;
    const joined = `${source}\n\n${next.source}`;
    this.change(
      [
        { t: "write", id, source: joined, base: source },
        { t: "attach", id, from: next.id },
        { t: "remove", id: next.id },
      ],
      [this.placing(next, at), { t: "write", id, source, base: joined }],
    );
  }

  copy(): void {
    if (!this.selected) return;
    const { id, kind, source } = this.selected;
    clipboard = { id, kind, source, clip: newId() };
    this.client.act({ t: "copy", id, clip: clipboard.clip });
  }

  cut(): void {
    const { selected } = this;
    this.copy();
    if (selected && clipboard) clipboard.cutFrom = this;
    this.remove();
  }

  /** A cell that was cut here comes back as itself, which the kernel still knows. */
  paste(): void {
    if (!clipboard) return;
    const { cutFrom, ...copied } = clipboard;
    const isMove = cutFrom === this && !this.state.order.includes(copied.id);
    const id = isMove ? copied.id : newId();
    clipboard = copied;
    this.change(
      [{ ...this.placing({ ...copied, id }, this.position() + 1), clip: copied.clip }],
      [{ t: "remove", id }],
    );
    this.focus(id);
  }

  /** Takes back the last change, or the last taking back. The host keeps a removed cell, with its text and outputs. */
  revert(from: "undo" | "redo"): void {
    const cursor = this.cursor.getState();
    const last = cursor[from].at(-1);
    if (!last) return;
    const isShared = (action: NotebookAction): boolean =>
      (action.t === "remove" || action.t === "write") &&
      (this.editedElsewhere.get(action.id) ?? 0) > last.time;
    if (last.inverse.some(isShared)) {
      this.cursor.setState({ [from]: cursor[from].slice(0, -1), justRemoved: false });
      const error =
        "That change stays, since its cell has been edited elsewhere. Press the key again for the one before.";
      return this.client.store.setState({ error });
    }
    const to = from === "undo" ? "redo" : "undo";
    const reverse = {
      actions: last.inverse,
      inverse: last.actions,
      selected: cursor.selected,
      time: performance.now(),
    };
    this.client.act(...last.inverse.map((action) => this.asSeen(action)));
    this.cursor.setState({
      [from]: cursor[from].slice(0, -1),
      [to]: [...cursor[to], reverse],
      justRemoved: false,
    });
    const [first] = last.inverse;
    this.focus(first?.t === "place" ? first.id : (last.selected ?? undefined));
  }

  /** Running Markdown renders it. */
  run(ids: string[]): void {
    if (this.state.status?.foreign) return;
    this.setRendered(ids, true);
    const code = ids.filter((id) => this.state.cells.get(id)?.kind === "code");
    if (code.length > 0) this.client.act({ t: "run", ids: code });
  }

  runSelected(then: "stay" | "advance" | "insert"): void {
    const cell = this.selected;
    if (!cell) return;
    const editor = this.editors.get(cell.id)?.current;
    if (editor) closeCompletion(editor);
    this.run([cell.id]);
    if (then === "stay") return this.focus(cell.id);
    if (then === "insert" || !this.step(1)) this.insert(this.position() + 1, "code", "start");
  }

  private change(actions: NotebookAction[], inverse: NotebookAction[]): boolean {
    const { undo, selected } = this.cursor.getState();
    if (this.state.status?.foreign || !this.client.act(...actions.map((action) => this.asSeen(action))))
      return false;
    const change = { actions, inverse, selected, time: performance.now() };
    this.cursor.setState({ undo: [...undo, change], redo: [], justRemoved: false });
    return true;
  }

  /** So that a removal spares what another window has typed and this one has not shown yet. */
  private asSeen(action: NotebookAction): NotebookAction {
    const base = action.t === "remove" ? this.state.cells.get(action.id)?.source : undefined;
    return action.t === "remove" && base !== undefined && base.length <= this.client.cellLimit.characters
      ? { ...action, base }
      : action;
  }

  private placing(
    { id, kind, source }: Pick<CellView, "id" | "kind" | "source">,
    at: number,
  ): NotebookAction & { t: "place" } {
    // The host has the text already, and one past the limit might not fit in a request.
    return { t: "place", id, at, kind, source: source.slice(0, this.client.cellLimit.characters) };
  }

  /** A caret stays in its editor, whichever cell the pointer has changed. */
  private stayIn(id: string): void {
    const caret = this.caret();
    if (!caret || caret.id === id) this.focus(id, caret && { offset: caret.offset });
  }

  /** Also while the user is in another window, as they are when they change the file there. */
  private caret(): { id: string; offset: number } | undefined {
    for (const [id, { current: view }] of this.editors)
      if (view?.contentDOM === document.activeElement) return { id, offset: view.state.selection.main.head };
    return undefined;
  }

  private setRendered(ids: string[], rendered: boolean): void {
    const others = [...this.cursor.getState().unrendered].filter((id) => !ids.includes(id));
    this.cursor.setState({ unrendered: new Set(rendered ? others : [...others, ...ids]) });
  }
}

function newId(): string {
  return crypto.randomUUID().slice(0, 8);
}

export const ActionsContext = createContext<CellActions | null>(null);

export function useActions(): CellActions {
  return use(ActionsContext) as CellActions;
}

export function useNotebook<T>(select: (state: NotebookState) => T): T {
  return useStore(useActions().client.store, select);
}

export function useCursor<T>(select: (cursor: Cursor) => T): T {
  return useStore(useActions().cursor, select);
}
