import { describe } from "../../flow/future.ts";
import type { CycleListener } from "../driver.ts";
import type { GraphThread } from "./graph-thread.ts";
import { NodeWatcher } from "./node-watcher.ts";
import { isControlFlow } from "./pregel.ts";

/** The callback handler for one invocation. It reports steps and nodes to the run, and holds nodes until it replies. */
export function watchNodes(thread: GraphThread, listener: CycleListener, invocation: number): NodeWatcher {
  const supersteps = new Set<string>();
  let failed = false;
  return new NodeWatcher({
    entered: (run, state) => thread.nodeEntered(run, state),
    returned: (run, value) => thread.untracked.nodeReturned(run.task, value),
    async starting(run) {
      const { id, node, path, superstep, parent } = run;
      if (!parent && !supersteps.has(superstep)) {
        listener.stepStarting(thread.stepStart(supersteps.size === 0));
        supersteps.add(superstep);
      }
      const within = parent && { step: parent.step };
      const { start, step } = await listener.nodeStarting({ id, invocation, node, path, superstep, within });
      run.step = step;
      // The node waits for good: an error would set off its retry policy.
      if (!start) await new Promise(() => {});
    },
    ended({ id }, thrown) {
      if (!thrown) return listener.nodeEnded(id, "done");
      const { error } = thrown;
      if (isControlFlow(error))
        return listener.nodeEnded(id, "interrupts" in (error as object) ? "waiting" : "done");
      // When one node fails LangGraph aborts those beside it, which is no failure of theirs.
      if (failed && /abort/i.test(`${(error as Error)?.name} ${(error as Error)?.message}`))
        return listener.nodeEnded(id, "cancelled");
      failed = true;
      listener.nodeEnded(id, "failed", describe(error));
    },
  });
}
