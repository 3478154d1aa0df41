import { onStopSignal } from "./stop-signal.ts";
import { say } from "./terminal.ts";

/** Ctrl-C ends the process only once the work has cleared up after itself. */
export async function stoppable<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stopping = new AbortController();
  const stopListening = onStopSignal((exitCode) => stopping.abort(exitCode));
  try {
    return await work(stopping.signal);
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
    say("Stopped. Nothing was changed.");
    return process.exit(stopping.signal.reason as number);
  } finally {
    stopListening();
  }
}
