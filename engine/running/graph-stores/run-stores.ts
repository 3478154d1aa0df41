// Graphs' stores as part of the record.
//
// A replay makes a cycle's writes again where the cycle stands in the campaign: as its outcome is released, or before
// it goes on. So they fall between the campaign's own reads and writes as they first did. A cycle may read what earlier
// ones have left in its store, which therefore counts among its arguments.
import type { Owner } from "../../flow/scheduler/owner.ts";
import { Work } from "../../flow/scheduler/work.ts";
import type { CycleStore, GraphStore, Stores } from "../../graphs/graph-store.ts";
import type { History } from "../../identity/history.ts";
import { StoreLog, type LoggedWrite } from "../../identity/store-log.ts";
import type { JournalRecord } from "../../store/journal/records.ts";
import type { Encoded } from "../../values/encoded.ts";
import { StoreContents } from "./store-contents.ts";

export class RunStores implements Stores {
  readonly log: StoreLog;
  /** Nodes key their items by their `thread_id`, so a fork that inherits any keeps its parent's. */
  readonly threadPrefix: string;
  private readonly stores = new Map<GraphStore, StoreContents>();
  private readonly names = new Map<string, number>();
  /** By the uid of a cycle: those inside it that have written, whose code a replay may not come to. */
  private readonly inner = new Map<string, Set<string>>();
  private readonly firstSeq: number;
  private warned = false;

  constructor(
    runId: string,
    private readonly history: History | undefined,
    readonly append: (record: JournalRecord<Encoded>) => void,
  ) {
    this.log = history?.stores ?? new StoreLog();
    this.firstSeq = this.log.nextSeq;
    this.threadPrefix = this.log.threadPrefix ?? runId;
    for (const uid of this.log.writers) {
      let entry = history?.byUid.get(uid);
      for (entry &&= history?.ownerOf(entry); entry; entry = history?.ownerOf(entry))
        if (entry.kind === "cycle") this.nest(uid, entry.uid);
    }
  }

  contentsOf(store: GraphStore, graph = ""): StoreContents {
    const known = this.stores.get(store);
    if (known) return known;
    const count = (this.names.get(graph) ?? 0) + 1;
    const contents = new StoreContents(store, count === 1 ? graph : `${graph} (${count})`);
    this.names.set(graph, count);
    this.stores.set(store, contents);
    return contents;
  }

  argumentsOf(store: GraphStore, graph: string, owner: Owner): [path: string, value: Encoded][] {
    const { digest } = this.contentsOf(store, graph);
    return digest === undefined || cyclesAround(owner).length > 0 ? [] : [["store", digest]];
  }

  follow(cycle: Work, store: GraphStore): void {
    const around = cyclesAround(cycle.owner);
    for (const uid of around) this.nest(cycle.uid, uid);
    cycle.result.listen(() => {
      const writes = this.restore(cycle.uid, store);
      if (around.length === 0) this.contentsOf(store).settle(writes);
    });
  }

  /** Gives all of the cycle's writes that stand. */
  restore(cycle: string, store: GraphStore): LoggedWrite[] {
    const { log, history } = this;
    const contents = this.contentsOf(store);
    const standing = (): LoggedWrite[] =>
      [
        ...(log.of(cycle)?.writes.values() ?? []),
        ...[...(this.inner.get(cycle) ?? [])]
          .filter((uid) => !history?.leftOut(history.byUid.get(uid)))
          .flatMap((uid) => [...(log.of(uid)?.writes.values() ?? [])])
          .filter((write) => write.store === contents.name),
      ].sort((a, b) => a.seq - b.seq);
    const missing = standing().filter((write) => contents.lacks(write));
    const ended = log.of(cycle)?.ended ?? this.firstSeq;
    const restored = missing.filter((write) => {
      const latest = contents.latestSeq(write);
      // Cycles that ran side by side need not have ended in the order in which they wrote.
      const overwritten = latest > write.seq && latest < ended;
      const moved = latest > write.seq && !overwritten ? { ...write, seq: log.nextSeq } : undefined;
      if (moved) this.append({ ...moved, value: this.valueOf(write) });
      contents.add(moved ?? write);
      return !overwritten;
    });
    for (const { namespace, key, refusal } of restored.filter((write) => write.refusal))
      console.warn(`The store goes on without its item ${[...namespace, key].join("/")}. ${refusal}`);
    const writes = restored.map((write) => ({
      ...write,
      value: write.refusal ? undefined : this.valueOf(write),
    }));
    if (writes.length > 0) store.restore(writes);
    return standing().map((write) => ({ ...write, value: this.valueOf(write) }));
  }

  /** What a fork must be told, once, of a store that the record does not hold. */
  cautionFor(store: CycleStore | undefined): string | undefined {
    if (typeof store !== "string" || !this.history?.header.fork || this.warned) return undefined;
    this.warned = true;
    return `The graph's store is a ${store}, which keeps its own items. This fork sees it as it is now, not as it was at the fork's point, and writes to it.`;
  }

  private valueOf({ value, seq }: LoggedWrite): Encoded | undefined {
    const stored = value !== undefined && seq < this.firstSeq;
    return stored ? this.history?.values.get(value as never) : value;
  }

  private nest(cycle: string, outer: string): void {
    this.inner.set(outer, (this.inner.get(outer) ?? new Set<string>()).add(cycle));
  }
}

function cyclesAround(owner: Owner): string[] {
  if (!(owner instanceof Work)) return [];
  return [...(owner.kind === "cycle" ? [owner.uid] : []), ...cyclesAround(owner.owner)];
}
