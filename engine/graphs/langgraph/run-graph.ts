import type { RunnableConfig } from "@langchain/core/runnables";
import { liveRunOf } from "../../running/thread/live-run.ts";
import { controlFlow } from "../../flow/errors.ts";
import { outsideRun, startingContext } from "../../flow/async-context.ts";
import { describe, Future } from "../../flow/future.ts";
import { LocalScope } from "../../flow/scheduler/local-scope.ts";
import { checkOptions, VERSION } from "../../flow/task-options.ts";
import { cycleCall } from "../../identity/keys/call.ts";
import type { Encoded } from "../../values/encoded.ts";
import { Cycle } from "./cycle.ts";
import { drawingOf, nameOf } from "./drawing.ts";
import { asPregel, isSteering } from "./pregel.ts";
import { without } from "../../values/state-updates.ts";
import { untrackedKeys } from "./untracked-keys.ts";

controlFlow.push(isSteering);

interface Invokable<Input, Output, Config> {
  invoke(input: Input, config?: Config): Promise<Output>;
}

interface CycleOptions {
  /** Raise it when a change to the graph makes its recorded cycles wrong. Their tasks that still fit are reused. */
  version?: string | number;
}

/** Invokes a compiled graph as one cycle of the run: drawn, checkpointed and steppable. */
export function runGraph<Input, Output, Config>(
  graph: Invokable<Input, Output, Config>,
  input: NoInfer<Input>,
  config?: NoInfer<Config>,
  options: CycleOptions = {},
): Future<Output> {
  const pregel = asPregel(graph);
  checkOptions("runGraph()", options, { version: VERSION });
  const scope = startingContext()?.scope;
  if (!scope) return Future.rejected(outsideRun("runGraph()"));
  if (!(scope instanceof LocalScope)) {
    const message =
      "runGraph() was called in a worker, and cycles run on the campaign's thread. Use graph.invoke() here.";
    return Future.rejected(new Error(message));
  }
  const run = liveRunOf(scope);
  const { dir } = scope.run;
  const settings = argumentsIn(config).map(([path, value]): [string, Encoded] => [
    path,
    describe(value, dir),
  ]);
  const call = cycleCall(
    nameOf(pregel),
    describe(without(input, untrackedKeys(pregel)), dir),
    settings,
    options.version,
  );
  const ticket = scope.cycle(call, async (work) => {
    const drawing = await drawingOf(pregel);
    run.drawn(work, drawing, pregel.streamChannelsList);
    return new Cycle(run, work, pregel, drawing, (config ?? {}) as RunnableConfig).complete(input);
  });
  return new Future(ticket, scope);
}

/** The parts of a config that are arguments. A node that hands on its own config hands on LangGraph's affairs too. */
function argumentsIn(config: unknown): [path: string, value: unknown][] {
  const { context, configurable } = Object(config) as Record<string, unknown>;
  const partsOf = (root: string, value: unknown): [string, unknown][] =>
    isPlain(value) ? Object.entries(value).map(([key, part]) => [`${root}.${key}`, part]) : [[root, value]];
  const ours =
    "checkpoint_ns" in Object(configurable) ? /^configurable\.(__|checkpoint_|thread_id$)/ : undefined;
  return [...partsOf("context", context), ...partsOf("configurable", configurable)].filter(
    ([path, value]) => value !== undefined && !ours?.test(path),
  );
}

function isPlain(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
