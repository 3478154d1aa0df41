import type { NodePlace, NodeStart } from "../../graphs/driver.ts";
import type { GraphStore, ItemWrite } from "../../graphs/graph-store.ts";
import type { LoggedWrite } from "../../identity/store-log.ts";
import { itemId } from "../../store/journal/store-records.ts";
import { now } from "../../system/clock.ts";
import type { RunStores } from "./run-stores.ts";

/**
 * Records what one cycle writes to its store, and undoes what an undisturbed run would not have written.
 *
 * A node that starts again, after a failure or a kill, first loses its writes. Those that it made before a question
 * stay, as in LangGraph, where nodes count on that. But a resume also runs it once more only to come to the question.
 */
export class CycleWrites {
  /** By path, the invocation in which each node last started. */
  private readonly invocations = new Map<string, number>();
  /** By id, the paths of the nodes that had asked a question, and run again with no answer. */
  private readonly askingAgain = new Map<string, string>();
  private answering = false;

  constructor(
    private readonly stores: RunStores,
    private readonly store: GraphStore,
    private readonly thread: string,
  ) {}

  invoking(withAnswer: boolean): void {
    this.stores.restore(this.thread, this.store);
    this.answering = withAnswer;
  }

  /** Before the node's own record, as `nodeAsking` is. */
  nodeStarting({ id, path, invocation }: NodeStart): void {
    // Between the attempts of a retry policy they stay, as they do without Flowscope.
    if (this.invocations.get(path) !== invocation) {
      // Its subgraphs' nodes start later, when the nodes beside it would have read what they had put.
      const { running = [], stopped = [] } = this.stores.log.of(this.thread)?.unfinished.get(path) ?? {};
      this.undo(path, ...running, ...stopped);
    }
    this.invocations.set(path, invocation);
    if (!this.answering && this.stores.log.of(this.thread)?.asking.has(path)) this.askingAgain.set(id, path);
  }

  nodeAsking(id: string): void {
    const path = this.askingAgain.get(id);
    if (path !== undefined) this.undo(path);
  }

  written(write: ItemWrite, place: NodePlace | null | undefined): void {
    const { stores, thread } = this;
    const contents = stores.contentsOf(this.store);
    const seq = stores.log.nextSeq;
    const origin = seq === 0 ? { threadPrefix: stores.threadPrefix } : {};
    const record = { t: "store", ...write, seq, store: contents.name, thread, ...place, ...origin } as const;
    contents.add(record);
    stores.append(record);
  }

  private undo(...paths: string[]): void {
    const { stores, thread } = this;
    const log = stores.log.of(thread);
    const ids = paths.flatMap((path) => log?.revocable.get(path)?.filter((id) => log.writes.has(id)) ?? []);
    if (!log || ids.length === 0) return;
    warnOfSuccessors(log.writes, new Set(ids));
    stores.append({ t: "unstore", at: now(), thread, ids });
    this.store.undo(ids);
  }
}

/** A write that stays may have been made from one that is undone, as when two nodes raise one count. */
function warnOfSuccessors(writes: Map<string, LoggedWrite>, undone: Set<string>): void {
  // What is undone is recent, so few of a long cycle's writes come after it.
  const first = [...undone].reduce((least, id) => Math.min(least, writes.get(id)?.seq ?? least), Infinity);
  const since = [...writes.values()].filter(({ seq }) => seq >= first);
  const touched = new Set<string>();
  for (const write of since.sort((a, b) => a.seq - b.seq)) {
    if (undone.has(write.id)) touched.add(itemId(write));
    else if (touched.delete(itemId(write)))
      console.warn(
        `The store's item ${[...write.namespace, write.key].join("/")} was put by a node that now runs again, and then by "${write.node}". That later value stays, so it may hold the first node's part twice. For a clean store, fork before this step.`,
      );
  }
}
