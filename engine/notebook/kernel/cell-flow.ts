import path from "node:path";
import { Flow, type FlowOptions } from "../../client/script-flow.ts";
import { asyncContext, type AsyncContext } from "../../flow/async-context.ts";
import type { LocalScope } from "../../flow/scheduler/local-scope.ts";
import type { Bindings } from "./bindings.ts";

/** A cell's part of the notebook's run. It owns the tasks that the cell starts. */
export interface CellScope {
  run: string;
  ambient: AsyncContext;
  cancel(): void;
  /** Waits for the cell's tasks. Rejects with a failure that the cell never looked at. */
  close(): Promise<unknown>;
}

/** The run that records the tasks called straight from cells. It starts with the first of them, and anew after an edit to its Python files. */
export class CellFlow {
  private current: { flow: Flow; backends: unknown } | undefined;
  private readonly ending: Promise<void>[] = [];

  constructor(
    private readonly notebook: string,
    private readonly bindings: Bindings,
    private readonly commit: string | null,
  ) {}

  openScope(): CellScope {
    const backends = this.bindings.has("backends") ? this.bindings.get("backends")?.get() : undefined;
    if (this.current?.backends !== backends || this.current?.flow.outdated) void this.shutdown();
    const options = { name: path.basename(this.notebook), backends } as FlowOptions;
    this.current ??= { flow: Flow.open(options, this.commit), backends };
    const { flow } = this.current;
    let ambient: AsyncContext | undefined;
    let release = (): void => {};
    const ended = flow.run(() => {
      ambient = asyncContext.getStore();
      return new Promise<void>((resolve) => {
        release = resolve;
      });
    });
    ended.catch(() => {});
    if (!ambient) {
      // The run was cancelled from the inspector, so this cell starts another.
      void this.shutdown();
      return this.openScope();
    }
    const { owner } = ambient.scope as LocalScope;
    return { run: flow.id, ambient, cancel: () => owner.cancel(), close: () => (release(), ended) };
  }

  async shutdown(): Promise<void> {
    if (this.current) this.ending.push(this.current.flow.shutdown());
    this.current = undefined;
    await Promise.allSettled(this.ending);
  }
}
