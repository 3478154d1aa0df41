import type { Stored } from "../store/journal/value-reader.ts";
import type { Entry } from "./entry.ts";

/** The actions that one agent has ended, in their order, and the states that they left. */
export class AgentLog {
  actions: Entry[] = [];
  /** Those of them that changed its state. */
  changes: Entry[] = [];
  /** For each method that has been called, whether it has ever changed the state. */
  readonly methods = new Map<string, boolean>();
  /** A replay has stopped because of what its state holds. */
  disproved = false;
  /** After none of the changes, after one, and so on. A start-up and a shutdown amend the last. */
  private states: (Stored | undefined)[] = [undefined];

  get state(): Stored | undefined {
    return this.states.at(-1);
  }

  ready(state: Stored): void {
    this.states[this.changes.length] = state;
  }

  acted(action: Entry, state: Stored | undefined): void {
    this.actions.push(action);
    this.methods.set(action.name, state !== undefined || this.methods.get(action.name) === true);
    if (state === undefined) return;
    this.changes.push(action);
    this.states.push(state);
  }

  /** Goes back to the state after that many changes. */
  rollBack(count: number): void {
    this.changes = this.changes.slice(0, count);
    this.states = this.states.slice(0, count + 1);
    this.actions = this.actions.filter((action) => !action.discarded);
    this.disproved = false;
  }
}
