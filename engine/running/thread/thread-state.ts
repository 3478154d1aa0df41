import { workerRole } from "../../backends/worker/worker-role.ts";
import { asyncContext } from "../../flow/async-context.ts";

export const threadState = {
  /** A run's thread is importing the campaign's file. */
  loading: false,
  /** In a notebook's kernel, whose current folder is the notebook's. */
  workspace: undefined as string | undefined,
  /** The runs that this thread's campaign has started, which end with it. */
  nested: undefined as Set<{ ended: Promise<void>; cancel(): void }> | undefined,
  /** This thread's run has been cancelled, so its campaign starts no more. */
  cancelled: false,
};

/** Every worker and every run imports the module again, so a top level that starts a run would never stop. */
export function refuseAtTopLevel(what: string): void {
  if (!threadState.loading && !(workerRole.isWorker && !asyncContext.getStore())) return;
  const advice = threadState.loading
    ? "its campaign. Give the campaign a module of its own, and run a plain script with node."
    : "its tasks and agents. Move the tasks and agents into a module of their own, and import them.";
  throw new Error(`${what} is called at the top level of a module that is being loaded for ${advice}`);
}
