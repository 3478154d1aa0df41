// The window's side of a notebook, with no drawing. Actions go to the host in order, one request at a time. After
// a lost connection edits are sent again, and requests to run a cell are not.
import { createStore } from "zustand";
import type { NotebookAction, NotebookStatus, Variable } from "../../../../engine/host/protocol.ts";
import { host, useConnection } from "../../../connection/connection.ts";
import { withActions, withChanges, type Cells } from "./replica.ts";

const RETRY_MS = 1000;

export interface NotebookState extends Cells {
  /** Null until it has been read. */
  status: NotebookStatus | null;
  variables: Variable[];
  /** Why it cannot be opened, or why the last action was refused. */
  error: string | null;
  /** The host has yet to take some edits. */
  sending: boolean;
}

/** A window's copy of a notebook. Edits show at once, and are laid over the host's state until that has them. */
export class NotebookClient {
  readonly store = createStore<NotebookState>(() => ({
    order: [],
    cells: new Map(),
    status: null,
    variables: [],
    error: null,
    sending: false,
  }));
  private confirmed: Cells = { order: [], cells: new Map() };
  private revision = 0;
  private taken: { actions: NotebookAction[]; revision: number }[] = [];
  private inFlight: NotebookAction[] = [];
  private unsent: NotebookAction[] = [];
  private following: object | undefined;

  constructor(readonly file: string) {
    // Another host may answer next, on another login node, and its revisions are its own.
    useConnection.subscribe(({ state }) => {
      if (state !== "lost") return;
      this.revision = 0;
      this.confirmed = withActions(
        this.confirmed,
        this.taken.splice(0).flatMap(({ actions }) => actions),
      );
    });
  }

  /** Whether closing the window now would lose an edit. */
  get holdsEdits(): boolean {
    return [...this.inFlight, ...this.unsent].some((action) => "id" in action);
  }

  /** Keeps up with the host until the result is called. */
  follow(): () => void {
    const turn = {};
    this.following = turn;
    const loop = async (): Promise<void> => {
      while (this.following === turn) {
        try {
          const changes = await host.notebookChanges(this.file, this.revision);
          if (this.following !== turn) return;
          const { status, variables, error } = this.store.getState();
          const idle = changes.revision === this.revision;
          this.revision = changes.revision;
          this.confirmed = withChanges(this.confirmed, changes);
          if (!idle)
            this.show({
              status: changes.status,
              variables: changes.variables ?? variables,
              error: status && error,
            });
        } catch (error) {
          if (isConnected()) this.store.setState({ error: (error as Error).message });
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    };
    void loop();
    return () => {
      this.following = undefined;
    };
  }

  act(...actions: NotebookAction[]): void {
    for (const action of actions) {
      const last = this.unsent.at(-1);
      if (action.t === "write" && last?.t === "write" && last.id === action.id) last.source = action.source;
      else this.unsent.push(action);
    }
    this.show({ error: null });
    if (this.inFlight.length === 0) void this.send();
  }

  /** `address` is as a page would have it, from the notebook's folder. */
  readonly loadPicture = async (address: string): Promise<string> =>
    host.readPicture(this.file, decodeURIComponent(address));

  private async send(): Promise<void> {
    while (this.unsent.length > 0) {
      const actions = this.unsent.splice(0);
      this.inFlight = actions;
      try {
        const revision = await host.actOnNotebook(this.file, actions);
        this.taken.push({ actions, revision });
      } catch (error) {
        if (isConnected()) this.store.setState({ error: (error as Error).message });
        else {
          // Typing must not be lost. A cell that may cost hours is not started again on a guess.
          this.unsent.unshift(...actions.filter((action) => "id" in action));
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
      this.inFlight = [];
      this.show({});
    }
  }

  private show(change: Partial<NotebookState>): void {
    this.taken = this.taken.filter(({ revision }) => revision > this.revision);
    const open = [...this.inFlight, ...this.unsent];
    const pending = [...this.taken.flatMap(({ actions }) => actions), ...open];
    this.store.setState({
      ...withActions(this.confirmed, pending),
      sending: pending.some((action) => "id" in action),
      ...change,
    });
  }
}

function isConnected(): boolean {
  return useConnection.getState().state === "open";
}
