import { outsideRun, startingContext } from "../flow/async-context.ts";
import { Future } from "../flow/future.ts";
import type { BlockWork } from "../flow/scheduler/block-work.ts";
import { LocalScope } from "../flow/scheduler/local-scope.ts";
import type { Recorder } from "../flow/scheduler/scheduler.ts";
import { cycleCall } from "../identity/keys/call.ts";
import type { Encoded } from "../values/encoded.ts";
import type { CycleContext, GraphDriver } from "./driver.ts";

/** What a replay knows a cycle by. */
export interface CycleArguments {
  /** The graph's. */
  name: string;
  /** Without the keys that are never recorded. */
  input: Encoded;
  /** Whatever else the graph is given, each part under a path such as `context.model`. */
  config: [path: string, value: Encoded][];
  version?: string | number | undefined;
}

export type OpenDriver = (context: CycleContext) => GraphDriver;

/** A run, as the code that calls a graph finds it: behind its scheduler. */
export interface CycleHost extends Recorder {
  /** Gives the graph's output. */
  runCycle(work: BlockWork, open: OpenDriver): Promise<unknown>;
}

/**
 * Starts one cycle of the calling code's run. `identify` is given the run's folder, for the codec.
 * No driver is opened for a cycle whose recorded outcome stands.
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
  const { name, input, config, version } = identify(scope.run.dir);
  const ticket = scope.cycle(cycleCall(name, input, config, version), (work) => host.runCycle(work, open));
  return new Future(ticket, scope);
}
