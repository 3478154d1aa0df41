import type { RunnableConfig } from "@langchain/core/runnables";
import { liveRunOf } from "../campaign/live-run.ts";
import { controlFlow } from "../flow/errors.ts";
import { outsideRun, startingFrame } from "../flow/frame.ts";
import { describe, Future } from "../flow/future.ts";
import { LocalScope } from "../flow/local-scope.ts";
import { Cycle } from "./cycle.ts";
import { drawingOf, nameOf } from "./drawing.ts";
import { asPregel, isSteering } from "./pregel.ts";

controlFlow.push(isSteering);

interface Invokable<Input, Output, Config> {
  invoke(input: Input, config?: Config): Promise<Output>;
}

/** Invokes a compiled graph as one cycle of the run: drawn, checkpointed and steppable. */
export function runGraph<Input, Output, Config>(
  graph: Invokable<Input, Output, Config>,
  input: NoInfer<Input>,
  config?: NoInfer<Config>,
): Future<Output> {
  const pregel = asPregel(graph);
  const scope = startingFrame()?.scope;
  if (!scope) return Future.rejected(outsideRun("runGraph()"));
  if (!(scope instanceof LocalScope)) {
    const message =
      "runGraph() was called in a worker, and cycles run on the campaign's thread. Use graph.invoke() here.";
    return Future.rejected(new Error(message));
  }
  const run = liveRunOf(scope);
  const ticket = scope.cycle(nameOf(pregel), describe(input, scope.run.dir), async (work) => {
    const drawing = await drawingOf(pregel);
    run.drawn(work, drawing, pregel.streamChannelsList);
    return new Cycle(run, work, pregel, drawing, (config ?? {}) as RunnableConfig).complete(input);
  });
  return new Future(ticket, scope);
}
