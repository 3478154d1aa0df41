import type { LiveRun } from "../../running/thread/live-run.ts";
import { now } from "../../system/clock.ts";
import type { Encoded } from "../../values/encoded.ts";
import { Channels } from "./channels.ts";
import { Checkpointer, type SavedCheckpoint, type SavedWrites, type Write } from "./checkpointer.ts";
import type { NodeRun } from "./node-watcher.ts";
import { SENDS, type Pregel, type SendLike } from "./pregel.ts";
import { watchRouters, type Routing } from "./routers.ts";
import { Untracked } from "./untracked.ts";
import { type Fields } from "../../values/state-updates.ts";
import { nestedUntrackedKeys, untrackedKeys } from "./untracked-keys.ts";

export interface StoreEvents {
  nodeOf(task: string): string | undefined;
  saved(saved: SavedCheckpoint): void;
  wrote(task: string, writes: Write[]): void;
  /** These untracked keys had values in an earlier process. */
  lost(keys: string[]): void;
}

/** A cycle's checkpoints: restored from the journal, written to it, read as the state, and edited. */
export class CycleStore {
  readonly dir: string;
  readonly saver: Checkpointer;
  readonly channels: Channels;
  readonly untracked: Untracked;
  readonly untrackedKeys: string[];
  /** The copy of the graph that the cycle invokes. */
  readonly invoked: Pregel;
  private readonly routings = new Map<string, Routing>();

  /** The journal knows the thread by the cycle's `uid`, which a fork or a copy of the run shares. */
  constructor(
    private readonly run: LiveRun,
    private readonly uid: string,
    private readonly thread: string,
    readonly graph: Pregel,
    events: StoreEvents,
  ) {
    this.dir = run.info.dir;
    this.untrackedKeys = untrackedKeys(graph);
    this.untracked = new Untracked(this.untrackedKeys, nestedUntrackedKeys(graph), (keys) =>
      events.lost(keys),
    );
    this.saver = new Checkpointer(this.dir, this.untracked, {
      about: (task) => ({ node: events.nodeOf(task), routing: this.takeRouting(task) }),
      checkpoint: (saved) => {
        this.record("checkpoint", saved);
        events.saved(saved);
      },
      writes: (saved, writes) => {
        this.record("writes", saved);
        events.wrote(saved.task, writes);
      },
    });
    for (const { t, value } of run.history?.saved(uid) ?? []) {
      const saved = rethreaded(value as SavedWrites | SavedCheckpoint, uid, thread);
      if (t === "writes") this.saver.restoreWrites(saved as SavedWrites);
      else this.saver.restoreCheckpoint(saved as SavedCheckpoint);
    }
    this.channels = new Channels(graph, this.saver, this.dir);
    const nodes = watchRouters(graph, (task) => this.routingOf(task));
    this.invoked = Object.assign(graph.withConfig({}), { checkpointer: this.saver, nodes });
  }

  get latest(): SavedCheckpoint | undefined {
    return this.saver.latest(this.thread);
  }

  state(): Record<string, Encoded> {
    const { latest } = this;
    return latest ? this.channels.stateAt(latest) : {};
  }

  replace(saved: SavedCheckpoint, values: Fields, sends: SendLike[] | undefined): void {
    const before = { ...this.channels.stateAt(saved), [SENDS]: this.saver.valueAt(saved, SENDS) ?? [] };
    // Through the channel, since the form in which it is saved differs between LangGraph's versions.
    const queue = sends && this.graph.channels[SENDS]?.fromCheckpoint(undefined);
    queue?.update(this.untracked.withholdSends("", sends ?? []));
    this.saver.replace(saved, queue ? { ...values, [SENDS]: queue.checkpoint() } : values, before);
    this.channels.forget();
  }

  nodeEntered({ task, ns }: NodeRun, state: unknown): void {
    // A node that is retried asks its routers again, and only the last attempt counts.
    this.routings.delete(task);
    this.untracked.nodeRead(ns, state);
  }

  private routingOf(task: string): Routing {
    const routing = this.routings.get(task) ?? { read: [], unset: [], sends: 0 };
    this.routings.set(task, routing);
    return routing;
  }

  private takeRouting(task: string): Routing | undefined {
    const routing = this.routings.get(task);
    this.routings.delete(task);
    return routing && structuredClone(routing);
  }

  private record(t: "checkpoint" | "writes", saved: SavedCheckpoint | SavedWrites): void {
    this.run.append({ t, at: now(), thread: this.uid, value: rethreaded(saved, this.thread, this.uid) });
  }
}

/** A node may invoke a subgraph on a thread of its own, which is left as it is. */
function rethreaded<Saved extends { thread: string }>(saved: Saved, from: string, to: string): Saved {
  return saved.thread === from ? { ...saved, thread: to } : saved;
}
