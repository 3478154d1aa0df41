import { outsideRun, startingContext } from "../flow/async-context.ts";
import type { Fingerprint } from "../flow/call.ts";
import { Future } from "../flow/future.ts";
import type { BlockWork } from "../flow/scheduler/block-work.ts";
import { LocalScope } from "../flow/scheduler/local-scope.ts";
import type { Owner } from "../flow/scheduler/owner.ts";
import type { Recorder } from "../flow/scheduler/scheduler.ts";
import { Work } from "../flow/scheduler/work.ts";
import { cycleCall } from "../identity/keys/call.ts";
import type { Encoded } from "../values/encoded.ts";
import type { CycleContext, GraphDriver, GraphState, ThreadValues } from "./driver.ts";
import type { CycleStore, Stores } from "./graph-store.ts";

/** What a replay knows a cycle by. */
export interface CycleArguments {
  /** The graph's. */
  name: string;
  /** Without the keys that are never recorded. */
  input: Encoded;
  /** Whatever else the graph is given, each part under a path such as `context.model`. */
  config: [path: string, value: Encoded][];
  version?: string | number | undefined;
  /** Its name is no part of the cycle's identity, but the cycle that it goes on from is. */
  thread?: string | undefined;
  /** What earlier cycles have left in it is a part of the cycle's identity. */
  store?: CycleStore | undefined;
}

/** Where a cycle stands on its thread. */
export interface ThreadPlace extends Pick<Fingerprint, "after"> {
  /** The number of the thread's first cycle, unless this is to be that. */
  first: number | undefined;
  /** What the cycle before has left. */
  values(): ThreadValues | undefined;
  taken(work: Work): void;
  /** `state` is that after the cycle's last step. */
  ended(work: Work, values: ThreadValues, state: GraphState): void;
}

export interface Threads {
  /** Throws if the thread cannot take a cycle from this owner now. */
  next(name: string, owner: Owner): ThreadPlace;
}

export type OpenDriver = (context: CycleContext) => GraphDriver;

/** A run, as the code that calls a graph finds it: behind its scheduler. */
export interface CycleHost extends Recorder {
  readonly threads: Threads;
  readonly stores: Stores;
  /** In a conversation, the name that its turns are recorded under. A graph that is renamed must still find them. */
  readonly turnName: string | undefined;
  /** Gives the graph's output. */
  runCycle(
    work: BlockWork,
    open: OpenDriver,
    thread: ThreadPlace | undefined,
    store?: CycleStore,
  ): Promise<unknown>;
}

/**
 * Starts one cycle of the calling code's run. `identify` is given the run's folder, for the codec.
 * No driver is opened for a cycle whose recorded outcome stands. It throws if the cycle's thread cannot take it.
 */
export function startCycle<Output>(
  identify: (dir: string) => CycleArguments,
  open: OpenDriver,
): Future<Output> {
  const scope = startingContext()?.scope;
  if (!scope) return Future.rejected(outsideRun("runGraph()"));
  if (!(scope instanceof LocalScope)) {
    const message =
      "runGraph() was called in a worker, and cycles run on the campaign's thread. Use graph.invoke() here.";
    return Future.rejected(new Error(message));
  }
  const host = scope.scheduler.recorder as CycleHost;
  const { name, input, config, version, thread, store } = identify(scope.run.dir);
  const place = thread === undefined ? undefined : host.threads.next(thread, scope.owner);
  const graph = (place && host.turnName) ?? name;
  const recorded = typeof store === "object" ? store : undefined;
  const stored = recorded ? host.stores.argumentsOf(recorded, graph, scope.owner) : [];
  const call = cycleCall(graph, input, [...config, ...stored], version, place?.after);
  const ticket = scope.cycle(call, (work) => host.runCycle(work, open, place, store));
  if (ticket instanceof Work) place?.taken(ticket);
  if (ticket instanceof Work && recorded) host.stores.follow(ticket, recorded);
  return new Future(ticket, scope);
}
