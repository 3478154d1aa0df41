/** Gives up on work that heeds no signal, such as a campaign's top level. The caller has to end that work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    // A sweep waits on one signal hundreds of times.
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
