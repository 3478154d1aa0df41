import type { WorkState } from "../events.ts";
import type { Turn } from "../past.ts";
import type { Outcome } from "../scope.ts";

type Listener = (outcome: Outcome) => void;

/** What the code that holds a work's future can see of it. */
export class WorkResult {
  state: WorkState = "pending";
  /** Set when it is released, which is after it is recorded. */
  outcome: Outcome | undefined;
  /** Whether anybody has asked for the outcome. A failure that nobody asks for fails its owner. */
  observed = false;
  /** Its step is being tried again, so its failure does not stand. */
  forgotten = false;
  /** When it was released. Kept only where its owner's code may run again. */
  turn: Turn | undefined;
  onChange: (() => void) | undefined;
  /** Most work has one, and an array would weigh as much as that does. */
  private listeners: Listener | Listener[] | undefined;

  become(state: WorkState): void {
    this.state = state;
    this.onChange?.();
  }

  listen(listener: Listener): void {
    if (this.outcome) listener(this.outcome);
    else if (Array.isArray(this.listeners)) this.listeners.push(listener);
    else this.listeners = this.listeners ? [this.listeners, listener] : listener;
  }

  /** `first` is called when the outcome shows, and before any listener hears of it. */
  release(outcome: Outcome, first: () => void): void {
    const { listeners } = this;
    this.outcome = outcome;
    this.listeners = undefined;
    this.become(outcome.state);
    first();
    if (!Array.isArray(listeners)) listeners?.(outcome);
    else for (const listener of listeners) listener(outcome);
  }
}
