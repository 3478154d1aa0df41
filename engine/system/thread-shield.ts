// Node aborts the whole process if a thread is terminated while `require` links an ES module. So a thread shields
// such a call, and whoever ends that thread, or one above it, waits for the call to return.
import { setTimeout as sleep } from "node:timers/promises";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const NAME = "flowscope-shields";
const [CALLS, ENDING] = [0, 1];
const POLL_MS = 5;
/** A thread that ran out of memory in such a call never returns from it. */
const MAX_WAIT_MS = 15_000;

/** This thread's, and those of the threads above, whose end is also its own. */
const shields = (getEnvironmentData(NAME) as Int32Array[] | undefined) ?? [];

/** Does nothing on a thread that is about to be terminated. */
export function shielded(call: () => void): void {
  for (const shield of shields) Atomics.add(shield, CALLS, 1);
  try {
    if (shields.every((shield) => Atomics.load(shield, ENDING) === 0)) call();
  } finally {
    for (const shield of shields) Atomics.sub(shield, CALLS, 1);
  }
}

/** For the next thread that is started. Gives the way to terminate it: at once, unless it is in a shielded call. */
export function shieldNextThread(): (thread: { terminate(): Promise<unknown> }) => Promise<void> {
  const shield = new Int32Array(new SharedArrayBuffer(8));
  setEnvironmentData(NAME, [...shields, shield]);
  return async (thread) => {
    Atomics.store(shield, ENDING, 1);
    const deadline = performance.now() + MAX_WAIT_MS;
    while (Atomics.load(shield, CALLS) > 0 && performance.now() < deadline) await sleep(POLL_MS);
    await thread.terminate();
  };
}
