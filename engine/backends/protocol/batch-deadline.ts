/**
 * Who may start the rest of a batch, without shared memory and without a round trip. A worker sends one job's
 * result, then reads the machine's clock, and starts the next job only before the deadline. So once the
 * engine has read every message that was sent by then, no job past the next one can ever start there, and
 * the rest can go to other workers: also when this one is blocked in a task that turned out to be long.
 */
import { machineMs } from "../../system/awake-clock.ts";

const MAX_BATCH_MS = 15;
/** Beyond what the argument needs, since a mistake would run a task twice. */
const MARGIN_MS = 5;

export function newDeadline(): number {
  return machineMs() + MAX_BATCH_MS;
}

/** As this thread's `performance.now()`, which is cheaper to read. The order of the readings errs on the early side. */
export function onOwnClock(deadline: number): number {
  return performance.now() + deadline - machineMs();
}

/** Calls `recall` when it is safe. Gives its canceller. */
export function afterDeadline(deadline: number, recall: () => void): () => void {
  let timer: NodeJS.Timeout;
  let turn: NodeJS.Immediate | undefined;
  // From one turn's immediates to the next one's, the event loop reads all that has arrived.
  const afterReading = (): void => {
    turn = setImmediate(recall);
  };
  const wait = (): void => {
    const left = deadline + MARGIN_MS - machineMs();
    if (left > 0) timer = setTimeout(wait, Math.ceil(left));
    else turn = setImmediate(afterReading);
  };
  wait();
  return () => {
    clearTimeout(timer);
    clearImmediate(turn);
  };
}
