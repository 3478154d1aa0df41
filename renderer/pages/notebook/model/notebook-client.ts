// The window's side of a notebook, with no drawing. Actions go to the host in order, one request at a time. After
// a lost connection edits are sent again, and requests to run a cell are not.
import { createStore } from "zustand";
import type { CellView, NotebookAction, NotebookStatus, Variable } from "../../../../engine/host/protocol.ts";
import { host, useConnection } from "../../../connection/connection.ts";
import { followLink } from "./links.ts";
import { editsToRedo, renamedCells, withActions, withChanges, type Cells } from "./replica.ts";

const RETRY_MS = 1000;
const MAX_RECENT_TEXTS = 200;

export interface NotebookState extends Cells {
  /** Null until it has been read. */
  status: NotebookStatus | null;
  variables: Variable[];
  /** Why it cannot be opened, or why the last action was refused. */
  error: string | null;
  /** The host has yet to take some edits. */
  sending: boolean;
  /** A cell that was removed elsewhere, and is still shown because the caret is in it. Typing brings it back. */
  removedElsewhere: string | null;
}

export interface ClientListener {
  cellWithCaret(): string | undefined;
  /** Another window or program has changed this cell's text. */
  editedElsewhere(id: string): void;
  /** The host has opened the notebook anew, and these are the cells' ids now. It is told before they are shown. */
  reopened(ids: Map<string, string>): void;
}

/** A window's copy of a notebook. Edits show at once, and are laid over the host's state until that has them. */
export class NotebookClient {
  /** The host's, once it has answered. Until then there is no cell to edit. */
  cellLimit: NotebookStatus["cellLimit"] = { characters: Infinity, refusal: "" };
  readonly store = createStore<NotebookState>(() => ({
    order: [],
    cells: new Map(),
    status: null,
    variables: [],
    error: null,
    sending: false,
    removedElsewhere: null,
  }));
  private readonly window = crypto.randomUUID();
  private session: string | undefined;
  private confirmed: Cells = { order: [], cells: new Map() };
  private revision = 0;
  private held: { cell: CellView; at: number } | undefined;
  private taken: { actions: NotebookAction[]; revision: number }[] = [];
  private inFlight: NotebookAction[] = [];
  /** Each list is taken whole or not at all. */
  private unsent: NotebookAction[][] = [];
  private requests = 0;
  private isSending = false;
  /** The texts that each cell has had here since the file was last known to be saved, in case the host dies first. */
  private readonly recent = new Map<string, string[]>();
  private following: object | undefined;

  constructor(
    public file: string,
    private readonly listener: ClientListener,
  ) {}

  /** Whether closing the window now would lose an edit. */
  get holdsEdits(): boolean {
    return [...this.inFlight, ...this.unsent.flat()].some(isEdit);
  }

  /** Keeps up with the host until the result is called. */
  follow(): () => void {
    const turn = {};
    this.following = turn;
    const loop = async (): Promise<void> => {
      while (this.following === turn) {
        try {
          await this.catchUp();
        } catch (error) {
          // What we have is no longer the file, which is gone or damaged.
          if (isConnected()) this.store.setState({ status: null, error: (error as Error).message });
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    };
    void loop();
    return () => {
      this.following = undefined;
    };
  }

  /** False if they were refused. */
  act(...actions: NotebookAction[]): boolean {
    if (actions.some((action) => isTooLong(action, this.cellLimit.characters))) {
      this.store.setState({ error: this.cellLimit.refusal });
      return false;
    }
    for (const action of actions) this.noteText(action);
    const [[last, ...others] = [], [first]] = [this.unsent.at(-1), actions];
    const goesOn =
      last?.t === "write" && first?.t === "write" && last.id === first.id && last.source === first.base;
    if (goesOn && others.length === 0 && actions.length === 1) last.source = first.source;
    else this.unsent.push(actions.map((action) => ({ ...action })));
    this.show({ error: null }, "own edit");
    void this.send();
    return true;
  }

  /** For when the caret may have left a cell that was shown only for its sake. */
  refresh(): void {
    if (this.held) this.show({});
  }

  /** `address` is as a page would have it, from the notebook's folder. */
  readonly loadPicture = async (address: string): Promise<string> =>
    host.readPicture(this.file, decodeURIComponent(address));

  readonly followLink = (address: string): void =>
    void followLink(this.file, address).catch((error: Error) =>
      this.store.setState({ error: error.message }),
    );

  private noteText(action: NotebookAction): void {
    const isNew = action.t === "place" && !this.store.getState().cells.has(action.id);
    if (action.t !== "write" && !isNew) return;
    const texts = this.recent.get(action.id) ?? [action.t === "write" ? action.base : ""];
    if (texts.push(action.source) > MAX_RECENT_TEXTS) texts.splice(1, 1);
    this.recent.set(action.id, texts);
  }

  private async catchUp(): Promise<void> {
    const { session, revision } = this;
    const changes = await host.notebookChanges(this.file, revision, session);
    // Another call has been answered meanwhile.
    if (session !== this.session || revision !== this.revision) return;
    const shown = this.store.getState();
    if (changes.session === session && changes.revision === revision && shown.status) return;
    const isReopened = session !== undefined && changes.session !== session;
    this.session = changes.session;
    this.revision = changes.revision;
    this.file = changes.status.file;
    this.cellLimit = changes.status.cellLimit;
    this.confirmed = withChanges(this.confirmed, changes);
    const news = {
      status: changes.status,
      variables: changes.variables ?? shown.variables,
      error: shown.status && shown.error,
    };
    if (isReopened) this.startOver(shown);
    else this.holdCellWithCaret(shown);
    this.show(news);
    if (isReopened) void this.send();
    if (!changes.status.unsaved && !this.store.getState().sending) this.recent.clear();
  }

  /** The host may have ended before it saved our last edits, and the cells of a script have new ids. */
  private startOver(shown: NotebookState): void {
    const ids = renamedCells(shown, this.confirmed, this.recent);
    const redone =
      shown.status?.conflictKind === "removed" ? [] : editsToRedo(shown, this.confirmed, ids, this.recent);
    Object.assign(this, { taken: [], inFlight: [], unsent: redone.map((edit) => [edit]), held: undefined });
    this.recent.clear();
    for (const edit of redone) this.noteText(edit);
    this.listener.reopened(ids);
  }

  private holdCellWithCaret({ order, cells }: Cells): void {
    const cell = cells.get(this.listener.cellWithCaret() ?? "");
    const at = order.indexOf(cell?.id ?? "");
    const isOnItsWay = this.pending().some((action) => action.t === "place" && action.id === cell?.id);
    if (cell && at >= 0 && !this.confirmed.cells.has(cell.id) && !isOnItsWay) this.held = { cell, at };
  }

  private async send(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    while (this.inFlight.length > 0 || this.unsent.length > 0) {
      if (this.inFlight.length === 0) {
        this.inFlight = this.unsent.shift() ?? [];
        this.requests++;
      }
      const { inFlight: actions, session = "", window, requests: number } = this;
      try {
        const revision = await host.actOnNotebook(this.file, actions, { session, window, number });
        if (revision === null && session === this.session) await this.catchUp();
        if (revision === null || session !== this.session) continue;
        this.taken.push({ actions, revision });
        this.inFlight = [];
      } catch (error) {
        // Typing must not be lost. A cell that may cost hours is not started again on a guess.
        this.inFlight = isConnected() ? [] : this.inFlight.filter(isEdit);
        if (isConnected()) this.store.setState({ error: (error as Error).message });
        else {
          this.unsent = this.unsent.map((list) => list.filter(isEdit)).filter((list) => list.length > 0);
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
      this.show({});
    }
    this.isSending = false;
  }

  private pending(): NotebookAction[] {
    this.taken = this.taken.filter(({ revision }) => revision > this.revision);
    return [...this.taken.flatMap(({ actions }) => actions), ...this.inFlight, ...this.unsent.flat()];
  }

  private show(change: Partial<NotebookState>, own?: "own edit"): void {
    const pending = this.pending();
    const id = this.held?.cell.id ?? "";
    if (this.confirmed.cells.has(id) || this.listener.cellWithCaret() !== id) this.held = undefined;
    const { held, confirmed } = this;
    const known = held
      ? {
          order: confirmed.order.toSpliced(held.at, 0, id),
          cells: new Map(confirmed.cells).set(id, held.cell),
        }
      : confirmed;
    const [before, now] = [this.store.getState().cells, withActions(known, pending)];
    for (const { id, source } of own ? [] : now.cells.values())
      if (source !== (before.get(id)?.source ?? source)) this.listener.editedElsewhere(id);
    this.store.setState({
      ...now,
      sending: pending.some(isEdit),
      removedElsewhere: held ? id : null,
      ...change,
    });
  }
}

/** A longer cell that came with the file can be shortened, while the edit fits in a request. */
function isTooLong(action: NotebookAction, limit: number): boolean {
  if (action.t === "place") return action.source.length > limit;
  if (action.t !== "write") return false;
  const { source, base } = action;
  return source.length > Math.max(limit, base.length) || source.length + base.length > 2.5 * limit;
}

function isEdit(action: NotebookAction): boolean {
  return "id" in action;
}

function isConnected(): boolean {
  return useConnection.getState().state === "open";
}
