import type { Encoded } from "../../values/encoded.ts";
import type { Fields } from "../../values/state-updates.ts";
import type { CycleContext, Edge, Saved, StepStart } from "../driver.ts";
import type { SendLike } from "../edits/edit-facts.ts";
import { Channels } from "./channels.ts";
import { Checkpointer } from "./checkpointer.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { SavedCheckpoint, SavedWrites, Write } from "./saved-checkpoint.ts";
import type { NodeRun } from "./node-watcher.ts";
import { SENDS, type Pregel } from "./pregel.ts";
import { watchRouters, type Routing } from "./routers.ts";
import { routesOf, sourcesOf } from "./step-sources.ts";
import { Untracked } from "./untracked.ts";
import { nestedUntrackedKeys, untrackedKeys } from "./untracked-keys.ts";

/** What only the callbacks know of LangGraph's tasks, each of which is one run of a node. */
export interface TaskLookup {
  nodeOf(task: string): string | undefined;
  edgesOf(task: string, writes: Write[]): Edge[];
}

/** The LangGraph thread of one cycle: its checkpoints, as they are restored, reported, read as the state and edited. */
export class GraphThread {
  readonly dir: string;
  readonly checkpoints: Checkpoints;
  readonly channels: Channels;
  readonly untracked: Untracked;
  readonly untrackedKeys: string[];
  /** The copy of the graph that the cycle invokes. */
  readonly invoked: Pregel;
  private readonly saver: Checkpointer;
  private readonly uid: string;
  private readonly routings = new Map<string, Routing>();

  /** Nodes see `id` as their `thread_id`. What is saved has the cycle's uid there, which a fork or a copy shares. */
  constructor(
    { uid, dir, listener, thread: earlier }: CycleContext,
    readonly id: string,
    readonly graph: Pregel,
    tasks: TaskLookup,
  ) {
    this.uid = uid;
    this.dir = dir;
    this.untrackedKeys = untrackedKeys(graph);
    this.untracked = new Untracked(this.untrackedKeys, nestedUntrackedKeys(graph), (keys) => {
      const loss = `Untracked values end with their process, so the graph goes on without ${keys.join(", ")}.`;
      listener.note(`${loss} If a later node needs that, fork at a step before the node that sets it.`);
    });
    this.saver = new Checkpointer(dir, this.untracked, {
      about: (task) => ({ node: tasks.nodeOf(task), routing: this.takeRouting(task) }),
      checkpoint: (saved) => {
        const { thread, ns, parent } = saved;
        const follows = thread === id && ns === "" && parent !== null;
        const after = follows ? { checkpoint: parent, state: this.channels.stateAt(saved) } : undefined;
        listener.checkpointSaved(rethreaded(saved, id, uid), after);
      },
      writes: (saved, writes) =>
        listener.writesSaved(rethreaded(saved, id, uid), tasks.edgesOf(saved.task, writes)),
    });
    this.checkpoints = this.saver.checkpoints;
    if (earlier) this.checkpoints.startFrom(id, earlier.values);
    this.channels = new Channels(graph, this.checkpoints, dir);
    const nodes = watchRouters(graph, (task) => this.routingOf(task));
    this.invoked = Object.assign(graph.withConfig({}), { checkpointer: this.saver, nodes });
  }

  get latest(): SavedCheckpoint | undefined {
    return this.checkpoints.find(this.id);
  }

  restore(records: Saved[]): void {
    for (const { t, value } of records) {
      const saved = rethreaded(value as SavedWrites | SavedCheckpoint, this.uid, this.id);
      if (t === "writes") this.checkpoints.addWrites(saved as SavedWrites);
      else this.checkpoints.addCheckpoint(saved as SavedCheckpoint);
    }
  }

  /** Of the step that starts from the latest checkpoint. */
  stepStart(withState: boolean): StepStart {
    const { latest } = this;
    const state = withState ? (latest ? this.channels.stateAt(latest) : {}) : undefined;
    const routes = latest ? routesOf(sourcesOf(this.graph, this.checkpoints, latest, null)) : [];
    const parent = latest?.parent ?? null;
    return { checkpoint: latest?.id ?? "", parent, state, routes, untracked: this.untrackedKeys };
  }

  /** Gives the edited checkpoint, to be saved. */
  replace(saved: SavedCheckpoint, values: Fields, sends: SendLike[] | undefined): Encoded {
    const before = { ...this.channels.stateAt(saved), [SENDS]: this.checkpoints.valueAt(saved, SENDS) ?? [] };
    // Through the channel, since the form in which it is saved differs between LangGraph's versions.
    const queue = sends && this.graph.channels[SENDS]?.fromCheckpoint(undefined);
    queue?.update(this.untracked.withholdSends("", sends ?? []));
    const edited = this.saver.replace(
      saved,
      queue ? { ...values, [SENDS]: queue.checkpoint() } : values,
      before,
    );
    this.channels.forget();
    return rethreaded(edited, this.id, this.uid);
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
    // The state in a `Send` may be read later still.
    return routing && { ...routing, read: [...routing.read] };
  }
}

/** A node may invoke a subgraph on a thread of its own, which is left as it is. */
function rethreaded<T extends { thread: string }>(saved: T, from: string, to: string): T {
  return saved.thread === from ? { ...saved, thread: to } : saved;
}
