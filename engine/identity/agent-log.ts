import type { Stored } from "../store/journal/value-reader.ts";
import type { Entry } from "./entry.ts";

/**
 * The actions that one agent has ended, in their order, and the states that they left. Those that its own ticks
 * called on other agents count among its actions and changes, so that a tick and its calls are undone together.
 */
export class AgentLog {
  actions: Entry[] = [];
  /** Those of them that changed its state. */
  changes: Entry[] = [];
  /** For each method that has been called, whether it has ever changed the state. */
  readonly methods = new Map<string, boolean>();
  /** A replay has stopped because of what its state holds. */
  disproved = false;
  /** The agents that its ticks have changed. */
  readonly feeds = new Set<string>();
  /** Ticks' calls that a rollback has cut off without discarding them, since they were made in that very start. */
  readonly strays: Entry[] = [];
  /** It has started with loops. */
  loops = false;
  /** After none of the changes, after one, and so on. A start-up, a tick and a shutdown amend the last. */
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

  /** One of its ticks has called another agent. The state is still that from before the tick. */
  called(action: Entry): void {
    if (action.changedAgent && action.service) this.feeds.add(action.service);
    this.actions.push(action);
    this.changes.push(action);
    this.states.push(this.state);
  }

  /** Goes back to the state after that many changes. */
  rollBack(count: number): void {
    for (const change of this.changes.slice(count))
      if (change.tick && change.changedAgent && !change.discarded) this.strays.push(change);
    this.changes = this.changes.slice(0, count);
    this.states = this.states.slice(0, count + 1);
    this.actions = this.actions.filter((action) => !action.discarded);
    this.disproved = false;
  }
}
