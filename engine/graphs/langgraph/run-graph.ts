import type { RunnableConfig } from "@langchain/core/runnables";
import { controlFlow } from "../../flow/errors.ts";
import { describe, type Future } from "../../flow/future.ts";
import { checkOptions, TEXT, VERSION } from "../../flow/task-options.ts";
import { isFields, without } from "../../values/state-updates.ts";
import { startCycle, type CycleArguments } from "../start-cycle.ts";
import { nameOf } from "./drawing.ts";
import { LangGraphDriver } from "./langgraph-driver.ts";
import { asPregel, isControlFlow } from "./pregel.ts";
import { cycleStore } from "./recorded-store.ts";
import { untrackedKeys } from "./untracked-keys.ts";

controlFlow.push(isControlFlow);

interface Invokable<Input, Output, Config> {
  invoke(input: Input, config?: Config): Promise<Output>;
}

interface CycleOptions {
  /** Raise it when a change to the graph makes its recorded cycles wrong. Their tasks that still fit are reused. */
  version?: string | number;
  /** Cycles with one thread go on from each other's state, as the turns of a conversation do. */
  thread?: string;
}

/** Invokes a compiled graph as one cycle of the run: drawn, checkpointed and steppable. */
export function runGraph<Input, Output, Config>(
  graph: Invokable<Input, Output, Config>,
  input: NoInfer<Input>,
  config?: NoInfer<Config>,
  options: CycleOptions = {},
): Future<Output> {
  const pregel = asPregel(graph);
  checkOptions("runGraph()", options, { version: VERSION, thread: TEXT });
  const identify = (dir: string): CycleArguments => ({
    name: nameOf(pregel),
    config: argumentsIn(config).map(([path, value]) => [path, describe(value, dir)]),
    input: describe(without(input, untrackedKeys(pregel)), dir),
    version: options.version,
    thread: options.thread,
    store: cycleStore(pregel, config, dir),
  });
  return startCycle(
    identify,
    (context) => new LangGraphDriver(context, pregel, input, (config ?? {}) as RunnableConfig),
  );
}

/** The parts of a config that are arguments. A node that hands on its own config hands on LangGraph's affairs too. */
function argumentsIn(config: unknown): [path: string, value: unknown][] {
  const { context, configurable } = Object(config) as Record<string, unknown>;
  const partsOf = (root: string, value: unknown): [string, unknown][] =>
    isFields(value) ? Object.entries(value).map(([key, part]) => [`${root}.${key}`, part]) : [[root, value]];
  const ours =
    "checkpoint_ns" in Object(configurable) ? /^configurable\.(__|checkpoint_|thread_id$)/ : undefined;
  return [...partsOf("context", context), ...partsOf("configurable", configurable)].filter(
    ([path, value]) => value !== undefined && !ours?.test(path),
  );
}
