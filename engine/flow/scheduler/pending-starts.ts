import type { OpenBackends } from "./open-backends.ts";

/**
 * Counts the tasks that are dispatched, and that have neither started nor joined a cluster's queue, as when their
 * worker is still loading. They cannot be called back, so a run must not show as paused before they have started.
 */
export class PendingStarts {
  private count = 0;
  private readonly onNone: (() => void)[] = [];

  constructor(private readonly backends: OpenBackends) {}

  /** Whether a task may yet start without the scheduler's word. */
  get pending(): boolean {
    return this.count > 0;
  }

  add(): void {
    this.count++;
  }

  remove(): void {
    this.count--;
    if (this.count === 0 && this.onNone.length > 0) for (const resume of this.onNone.splice(0)) resume();
  }

  /** Calls `fn` once the starts that are pending now are on record. It may have to ask again. */
  after(fn: () => void): Promise<void> {
    return this.between(async () => {
      if (this.pending) await new Promise<void>((resolve) => this.onNone.push(resolve));
      fn();
    });
  }

  /** Runs `fn` between two dispatches: whatever it decides holds for every task that is not next on a worker. */
  between<T>(fn: () => Promise<T>): Promise<T> {
    return this.backends.withoutPrefetch(fn);
  }
}
