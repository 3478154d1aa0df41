import { closeCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { createContext, use } from "react";
import { createStore, useStore } from "zustand";
import type { CellKind, CellView, NotebookAction } from "../../../../engine/host/protocol.ts";
import { NotebookClient, type NotebookState } from "./notebook-client.ts";

/** Where the keyboard is to go. With no `edit` it goes to the cell as a whole, where letters are commands. */
export interface Focus {
  id: string;
  edit?: "keep" | "start" | "end" | { line: number };
  /** Scroll it to the top, and not just into sight. */
  top?: boolean;
}

interface Change {
  actions: NotebookAction[];
  inverse: NotebookAction[];
  /** The cell that was selected before it. */
  selected: string | null;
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

let clipboard: Pick<CellView, "kind" | "source"> | undefined;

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

  constructor(file: string) {
    this.client = new NotebookClient(file);
  }

  get state(): NotebookState {
    return this.client.store.getState();
  }

  get selected(): CellView | undefined {
    const { order, cells } = this.state;
    const id = this.cursor.getState().selected ?? "";
    return cells.get(order.includes(id) ? id : (order[0] ?? ""));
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

  insert(at: number, kind: CellKind, edit: Focus["edit"], source = ""): void {
    const id = newId();
    this.change([{ t: "place", id, at, kind, source }], [{ t: "remove", id }]);
    this.focus(id, edit);
  }

  position(cell = this.selected): number {
    return this.state.order.indexOf(cell?.id ?? "");
  }

  remove(cell = this.selected): void {
    if (!cell) return;
    const at = this.position(cell);
    this.change([{ t: "remove", id: cell.id }], [placing(cell, at)]);
    this.cursor.setState({ justRemoved: true });
    this.focus(this.state.order[at] ?? this.state.order.at(-1));
  }

  move(by: 1 | -1, cell = this.selected): void {
    const at = this.position(cell);
    if (!cell || this.state.order[at + by] === undefined) return;
    this.change([placing(cell, at + by)], [placing(cell, at)]);
    this.focus(cell.id);
  }

  retype(kind: CellKind, cell = this.selected): void {
    if (!cell || cell.kind === kind) return;
    const { id } = cell;
    this.change([{ t: "retype", id, kind }], [{ t: "retype", id, kind: cell.kind }]);
    this.setRendered([id], false);
    this.focus(id);
  }

  split(cell = this.selected): void {
    const at = this.editors.get(cell?.id ?? "")?.current?.state.selection.main.head;
    if (!cell || at === undefined) return;
    const { id, kind, source } = cell;
    const [head, tail] = [source.slice(0, at).replace(/\n$/, ""), source.slice(at).replace(/^\n/, "")];
    const second = { id: newId(), kind, source: tail };
    this.change(
      [placing(second, this.position(cell) + 1), { t: "write", id, source: head, base: source }],
      [
        { t: "write", id, source, base: head },
        { t: "remove", id: second.id },
      ],
    );
    this.focus(second.id, "start");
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
        { t: "remove", id: next.id },
      ],
      [placing(next, at), { t: "write", id, source, base: joined }],
    );
  }

  copy(): void {
    clipboard = this.selected;
  }

  paste(): void {
    if (clipboard) this.insert(this.position() + 1, clipboard.kind, undefined, clipboard.source);
  }

  /** Takes back the last change, or the last taking back. The host keeps a removed cell, with its text and outputs. */
  revert(from: "undo" | "redo"): void {
    const cursor = this.cursor.getState();
    const last = cursor[from].at(-1);
    if (!last) return;
    const to = from === "undo" ? "redo" : "undo";
    const reverse = { actions: last.inverse, inverse: last.actions, selected: cursor.selected };
    this.client.act(...last.inverse);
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
    const code = ids.filter(
      (id) => this.state.cells.get(id)?.kind === "code" && this.state.cells.get(id)?.source.trim(),
    );
    if (code.length > 0) this.client.act({ t: "run", ids: code });
  }

  runSelected(then: "stay" | "advance" | "insert"): void {
    const cell = this.selected;
    if (!cell) return;
    const editor = this.editors.get(cell.id)?.current;
    if (editor) closeCompletion(editor);
    this.run([cell.id]);
    if (then === "stay") return cell.kind === "code" ? undefined : this.focus(cell.id);
    if (then === "insert" || !this.step(1)) this.insert(this.position() + 1, "code", "start");
  }

  private change(actions: NotebookAction[], inverse: NotebookAction[]): void {
    if (this.state.status?.foreign) return;
    this.cursor.setState(({ undo, selected }) => ({
      undo: [...undo, { actions, inverse, selected }],
      redo: [],
      justRemoved: false,
    }));
    this.client.act(...actions);
  }

  private setRendered(ids: string[], rendered: boolean): void {
    const others = [...this.cursor.getState().unrendered].filter((id) => !ids.includes(id));
    this.cursor.setState({ unrendered: new Set(rendered ? others : [...others, ...ids]) });
  }
}

function placing({ id, kind, source }: Pick<CellView, "id" | "kind" | "source">, at: number): NotebookAction {
  return { t: "place", id, at, kind, source };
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
