import { uidOf } from "../flow/uid.ts";
import type { JournalRecord, NodeRecord } from "../store/journal/records.ts";
import type { DiscardRecord } from "../store/journal/replay-records.ts";
import { isDiscardedBy, type StoreRecord } from "../store/journal/store-records.ts";
import type { Encoded } from "../values/encoded.ts";

export type LoggedWrite = StoreRecord<Encoded>;

interface CycleLog {
  /** By id. */
  writes: Map<string, LoggedWrite>;
  /** By the path of a node: the ids of what it has written since it last asked a question. */
  revocable: Map<string, string[]>;
  /** The paths of the nodes that have written, and whose latest attempt ended in a question. */
  asking: Set<string>;
  /** By the path of a node of the top graph: the nodes of its subgraphs that have written, and would run again with it. */
  unfinished: Map<string, { running: Set<string>; stopped: Set<string> }>;
  /** The first `seq` after the cycle's end. */
  ended?: number | undefined;
}

/** The writes to graphs' stores that still stand, by cycle. It reads the journal's records, and then the live run's. */
export class StoreLog {
  nextSeq = 0;
  threadPrefix: string | undefined;
  private readonly cycles = new Map<string, CycleLog>();

  /** The uids of those that have written. */
  get writers(): string[] {
    return [...this.cycles.keys()];
  }

  of(cycle: string): Readonly<CycleLog> | undefined {
    return this.cycles.get(cycle);
  }

  read(record: JournalRecord<Encoded>): void {
    if (record.t === "store") return this.written(record);
    if (this.cycles.size === 0) return;
    if (record.t === "node") return this.nodeChanged(record);
    if (record.t === "discard") return this.discarded(record);
    if (record.t === "unstore")
      for (const id of record.ids) this.cycles.get(record.thread)?.writes.delete(id);
    const ended = record.t === "end" ? this.cycles.get(record.uid) : undefined;
    if (ended) ended.ended = this.nextSeq;
  }

  private written(write: LoggedWrite): void {
    const { id, thread, path, seq } = write;
    const log: CycleLog = this.cycles.get(thread) ?? {
      writes: new Map(),
      revocable: new Map(),
      asking: new Set(),
      unfinished: new Map(),
    };
    this.cycles.set(thread, log);
    if (path !== undefined && !log.writes.has(id)) {
      const ids = log.revocable.get(path) ?? [];
      ids.push(id);
      log.revocable.set(path, ids);
      log.ended = undefined;
      const top = topOf(path);
      const inner = log.unfinished.get(top) ?? { running: new Set(), stopped: new Set() };
      if (top !== path) log.unfinished.set(top, inner);
      inner.running.add(path);
    }
    log.writes.set(id, write);
    this.threadPrefix ??= write.threadPrefix;
    this.nextSeq = Math.max(this.nextSeq, seq + 1);
  }

  private nodeChanged({ place: { cycle, path }, state }: NodeRecord<Encoded>): void {
    const log = this.cycles.get(uidOf("cycle", cycle + 1));
    const inner = log?.unfinished.get(topOf(path));
    if (inner) {
      // A subgraph that goes on after a failure has dealt with it.
      if (state === "running" && topOf(path) !== path) inner.stopped.clear();
      if (state === "done")
        for (const one of inner.stopped) if (isInside(one, path)) inner.stopped.delete(one);
      const ended = state !== "running" && inner.running.delete(path);
      if (ended && (state === "failed" || state === "cancelled")) inner.stopped.add(path);
    }
    if (!log?.revocable.has(path)) return;
    if (state !== "waiting") return void log.asking.delete(path);
    log.asking.add(path);
    log.revocable.set(path, []);
  }

  private discarded(record: DiscardRecord): void {
    for (const log of record.uids.flatMap((uid) => this.cycles.get(uid) ?? [])) {
      for (const write of log.writes.values()) if (isDiscardedBy(record, write)) log.writes.delete(write.id);
      log.asking.clear();
    }
  }
}

/** A node of a subgraph has the path of the node around it, then `/`, or `#` and the number of a later call. */
function topOf(path: string): string {
  return path.replace(/(#\d+)?\/\d+:.*/s, "");
}

function isInside(path: string, outer: string): boolean {
  return path.startsWith(`${outer}/`) || path.startsWith(`${outer}#`);
}
