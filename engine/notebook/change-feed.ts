import { randomUUID } from "node:crypto";
import type { Output } from "./document/document.ts";
import type { Variable } from "./kernel/messages.ts";
import type { CellView, NotebookChanges, NotebookStatus } from "./protocol.ts";

/** Windows ask again at once, so this is also how often an open file is looked at. */
const MAX_WAIT_MS = 1000;
/** Lets a flood gather into one answer. */
const GATHER_MS = 20;

interface Stamped<T> {
  value: T;
  revision: number;
}

/**
 * Tells a window what differs from the revision that it has. It compares states and keeps no events, so a
 * window that is slow, reloaded or cut off misses nothing and gets nothing twice.
 */
export class ChangeFeed {
  readonly session = randomUUID();
  revision = 1;
  private readonly waiting = new Set<() => void>();
  private gathering: NodeJS.Timeout | undefined;
  private order: Stamped<string[]> | undefined;
  private variables: Stamped<Variable[]> | undefined;
  private cells = new Map<string, { fields: Stamped<unknown[]>; outputs: Stamped<Output[]>[] }>();

  touch(): void {
    this.revision++;
    this.gathering ??= setTimeout(() => {
      this.gathering = undefined;
      for (const wake of this.waiting) wake();
    }, GATHER_MS);
  }

  async wait(since: number): Promise<void> {
    if (since < this.revision && (since === 0 || !this.gathering)) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, MAX_WAIT_MS).unref();
      this.waiting.add(wake);
    });
  }

  changes(since: number, views: CellView[], variables: Variable[], status: NotebookStatus): NotebookChanges {
    const news = <T>({ value, revision }: Stamped<T>): T | null => (revision > since ? value : null);
    const before = this.cells;
    this.cells = new Map();
    const cells = views.flatMap(({ outputs: current, ...view }) => {
      const earlier = before.get(view.id);
      const fields = this.stamp(earlier?.fields, [...Object.values(view), ...current]);
      const outputs = current.map((output, position) => this.stamp(earlier?.outputs[position], [output]));
      this.cells.set(view.id, { fields, outputs });
      return news(fields) ? [{ ...view, outputs: outputs.map((output) => news(output)?.[0] ?? null) }] : [];
    });
    this.order = this.stamp(this.order, [...this.cells.keys()]);
    this.variables = this.stamp(this.variables, variables);
    return {
      session: this.session,
      revision: this.revision,
      status,
      cells,
      order: news(this.order),
      variables: news(this.variables),
    };
  }

  private stamp<T>(earlier: Stamped<T[]> | undefined, value: T[]): Stamped<T[]> {
    const same =
      earlier?.value.length === value.length && earlier.value.every((part, i) => part === value[i]);
    return same ? earlier : { value, revision: this.revision };
  }
}
