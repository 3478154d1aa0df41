const MAX_MS = 2 ** 31 - 1;

/** `setTimeout` fires at once beyond 24 days, and a cluster job's limit can be longer. Gives its canceller. */
export function longTimeout(fire: () => void, ms: number, ref = true): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    timer = left > MAX_MS ? setTimeout(() => wait(left - MAX_MS), MAX_MS) : setTimeout(fire, left);
    if (!ref) timer.unref();
  };
  wait(ms);
  return () => clearTimeout(timer);
}
